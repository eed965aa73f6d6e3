#include "fabric/cc_ports.hpp"

#include <fmt/core.h>
#include <infiniband/mad.h>

#include <algorithm>

namespace ibccsweep {
namespace {

bool is_from(const EndPort& port, const Reply& node_info) {
  return node_info.ok() && Guid{node_info.mad.wide_field(IB_NODE_PORT_GUID_F)} == port.guid;
}

/// `replies` are to the port's setting, and to its table blocks.
Reading interpret(const EndPort& port, std::span<const Reply> replies) {
  const auto failure = [](const Reply& reply) {
    return Reading{reply.answered ? Answer::refused : Answer::silent};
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
    if (identity == Identity::ask) requests.push_back(port.get(end.lid, attribute::kNodeInfo));
    requests.push_back(port.get(
        end.lid, end.is_switch() ? attribute::kSwitchSetting : attribute::kAdapterSetting));
    for (unsigned block = 0; block < blocks_of(end); ++block) {
      requests.push_back(port.get(end.lid, attribute::kTable, block));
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
    return requests.emplace_back(port.set(end.lid, attribute, modifier)).mad;
  };
  if (end.is_switch()) {
    if (known == nullptr || known->switches != wanted.switches) {
      encode(add(attribute::kSwitchSetting), wanted.switches, switch_field::kAll);
    }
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

std::vector<Mismatch> compare(const EndPort& port, const PortState& wanted,
                              const Reading& reading) {
  const PortState& found = reading.state;
  std::vector<Difference> differences;
  if (reading.answer != Answer::given) {
    constexpr std::array kFound{"", "\"unsupported\"", "silence", "the port unreachable"};
    differences.push_back({port.is_switch() ? "SwitchCongestionSetting" : "CACongestionSetting",
                           "an answer", kFound.at(raw(reading.answer))});
  } else if (port.is_switch()) {
    differences = switch_differences(wanted.settings(), found.settings());
  } else if (wanted.adapters != found.adapters || wanted.table != found.table) {
    differences = adapter_differences(wanted.settings(), found.settings());
  }
  std::vector<Mismatch> mismatches;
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
