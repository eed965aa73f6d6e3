#include "fabric/cc_ports.hpp"

#include <fmt/core.h>
#include <infiniband/mad.h>

#include <algorithm>

#include "support/value.hpp"

namespace ibccsweep {
namespace {

bool is_from(const EndPort& port, const Reply& node_info) {
  return node_info.ok() && Guid{node_info.mad.wide_field(IB_NODE_PORT_GUID_F)} == port.guid;
}

const char* name_of(Attribute written) {
  if (written == attribute::kTable) return "CongestionControlTable";
  return written == attribute::kSwitchSetting ? "SwitchCongestionSetting" : "CACongestionSetting";
}

Attribute setting_of(const EndPort& port) {
  return port.is_switch() ? attribute::kSwitchSetting : attribute::kAdapterSetting;
}

std::string why_no_state(const Reading& reading) {
  if (reading.status != 0) return describe_status(reading.status);
  return reading.answer == Answer::silent ? "silence" : "the port unreachable";
}

/// `replies` are to the port's setting, and to its table blocks.
Reading interpret(const EndPort& port, std::span<const Reply> replies) {
  const auto failure = [](const Reply& reply) {
    return Reading{reply.is_refusal() ? Answer::refused : Answer::silent,
                   {},
                   reply.answered ? reply.mad.status() : 0};
  };
  if (!replies[0].ok()) return failure(replies[0]);
  Reading reading;
  if (port.is_switch()) {
    reading.state.switches = decode_switch_setting(replies[0].mad);
    return reading;
  }

  reading.state.adapters = decode_adapter_setting(replies[0].mad);
  StoredTable& table = reading.state.table;
  for (const Reply& block : replies.subspan(1)) {
    if (!block.ok() && table.entries.size() <= table.limit) return failure(block);
    if (!block.ok()) break;  // some devices give only the blocks that their limit covers
    table.decode(block.mad);
  }
  return reading;
}

}  // namespace

PortState PortState::from(const Settings& settings) {
  return {settings.switches, settings.adapters, StoredTable::from(settings.table)};
}

std::vector<Reading> read_ports(const MadPort& port, std::span<const EndPort> ports,
                                const std::function<unsigned(const EndPort&)>& blocks,
                                Identity identity) {
  const auto blocks_of = [&](const EndPort& end) { return end.is_switch() ? 0 : blocks(end); };
  std::vector<Request> requests;
  for (const EndPort& end : ports) {
    if (identity == Identity::ask)
      requests.push_back(port.get(end.address(), attribute::kNodeInfo));
    requests.push_back(port.get(end.address(), setting_of(end)));
    for (unsigned block = 0; block < blocks_of(end); ++block) {
      requests.push_back(port.get(end.address(), attribute::kTable, block));
    }
  }

  const auto replies = port.exchange(requests);
  std::vector<Reading> readings;
  for (auto reply = replies.begin(); const EndPort& end : ports) {
    const bool there = identity == Identity::assume || is_from(end, *reply++);
    const std::span own(reply, 1 + blocks_of(end));
    readings.push_back(there ? interpret(end, own) : Reading{Answer::unreachable});
    reply += std::ssize(own);
  }
  return readings;
}

void append_writes(const MadPort& port, const EndPort& end, const PortState& wanted,
                   const PortState* known, std::vector<Request>& requests) {
  const auto add = [&](Attribute attribute, unsigned modifier = 0) -> Mad& {
    return requests.emplace_back(port.set(end.address(), attribute, modifier)).mad;
  };
  if (end.is_switch()) {
    // Only the fields that differ, since a switch may refuse one that it does not implement.
    const unsigned fields =
        known != nullptr ? known->switches.fields_unlike(wanted.switches) : switch_field::kAll;
    if (fields != 0) encode(add(attribute::kSwitchSetting), wanted.switches, fields);
    return;
  }
  for (unsigned block = 0; block < wanted.table.blocks(); ++block) {
    const bool same = known != nullptr && known->table.limit == wanted.table.limit &&
                      block < known->table.blocks() &&
                      std::ranges::equal(known->table.block(block), wanted.table.block(block));
    if (!same) wanted.table.encode(add(attribute::kTable, block), block);
  }
  if (known == nullptr || known->adapters != wanted.adapters) {
    encode(add(attribute::kAdapterSetting), wanted.adapters, kAllLevels);
  }
}

std::string Mismatch::text() const {
  return fmt::format("{}: {}: wanted {}, found {}", port, difference.field, difference.wanted,
                     difference.found);
}

Refusals send_writes(const MadPort& port, std::span<const EndPort> ports,
                     std::span<const Request> requests) {
  Refusals refusals;
  for (auto request = requests.begin(); const Reply& reply : port.exchange(requests)) {
    const Request& sent = *request++;
    if (!reply.is_refusal()) continue;
    const EndPort& end = *std::ranges::find(ports, sent.lid, &EndPort::lid);
    refusals.emplace(end.guid, Mismatch{end.name(),
                                        {fmt::format("Set of {}", name_of(sent.mad.attribute())),
                                         "success", describe_status(reply.mad.status())}});
  }
  return refusals;
}

std::vector<Mismatch> compare(const EndPort& port, const PortState& wanted, const Reading& reading,
                              const Refusals& refusals) {
  const PortState& found = reading.state;
  std::vector<Difference> differences;
  if (reading.answer != Answer::given) {
    differences.push_back({name_of(setting_of(port)), "an answer", why_no_state(reading)});
  } else if (port.is_switch()) {
    const auto seen = [&](const PortState& state) {
      return Settings{state.switches.for_ports_up_to(port.port_count)};
    };
    differences = switch_differences(seen(wanted), seen(found));
  } else if (wanted.adapters != found.adapters || wanted.table != found.table) {
    differences = adapter_differences(wanted.settings(), found.settings());
  }
  std::vector<Mismatch> mismatches;
  if (const auto refusal = differences.empty() ? std::nullopt : find_in(refusals, port.guid)) {
    mismatches.push_back(*refusal);
  }
  for (Difference& difference : differences) {
    mismatches.push_back({port.name(), std::move(difference)});
  }
  return mismatches;
}

std::string summarize(const std::vector<Mismatch>& mismatches) {
  if (mismatches.empty()) return {};
  const std::size_t more = mismatches.size() - 1;
  return mismatches.front().text() +
         (more == 0 ? "" : fmt::format(" (and {} more)", grouped(more)));
}

}  // namespace ibccsweep
