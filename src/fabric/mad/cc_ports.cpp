#include "fabric/mad/cc_ports.hpp"

#include <fmt/core.h>
#include <infiniband/mad.h>

#include <algorithm>

#include "support/value.hpp"

namespace ibccsweep {
namespace {

bool is_from(const EndPort& port, const Reply& node_info) {
  return node_info.ok() && Guid{node_info.mad.wide_field(IB_NODE_PORT_GUID_F)} == port.guid;
}

std::string why_no_state(const Reading& reading) {
  if (reading.status != 0) return describe_status(reading.status);
  return reading.answer == Answer::silent ? "silence" : "that the port is unreachable";
}

}  // namespace

/// `replies` are the answers to the Gets of the port's parts, in order.
Reading CcPorts::interpret(const EndPort& port, std::span<const Reply> replies) const {
  Reading reading;
  for (const Reply& reply : replies) {
    if (!reply.ok()) {
      if (!reading.state.empty() && protocol_.is_complete(reading.state)) break;
      return {reply.is_refusal() ? Answer::refused : Answer::silent,
              {},
              reply.answered ? reply.mad.status() : 0,
              reading.state.size()};
    }
    const std::size_t size = protocol_.part(port.device(), reading.state.size()).size;
    std::ranges::fill(std::span(reading.state.emplace_back(reply.mad.data())).subspan(size), 0);
  }
  return reading;
}

std::vector<Reading> CcPorts::read(std::span<const EndPort> ports,
                                   const std::function<std::size_t(const EndPort&)>& parts,
                                   Identity identity) const {
  const auto count = [&](const EndPort& end) { return std::max<std::size_t>(parts(end), 1); };
  std::vector<Request> requests;
  for (const EndPort& end : ports) {
    if (identity == Identity::ask) {
      requests.push_back(port_.get(end.address(), attribute::kNodeInfo));
    }
    for (std::size_t index = 0; index < count(end); ++index) {
      const PortProtocol::Part part = protocol_.part(end.device(), index);
      requests.emplace_back(port_.get(end.address(), part.attribute, part.modifier))
          .mad.put(Mad::kData, 4, part.selector);
    }
  }

  const auto replies = port_.exchange(requests);
  std::vector<Reading> readings;
  for (auto reply = replies.begin(); const EndPort& end : ports) {
    const bool there = identity == Identity::assume || is_from(end, *reply++);
    const std::span own(reply, count(end));
    readings.push_back(there ? interpret(end, own) : Reading{Answer::unreachable});
    reply += std::ssize(own);
  }
  return readings;
}

Refusals CcPorts::write(std::span<const Change> changes) const {
  if (!protocol_.allows_sets()) return {};
  std::vector<Request> requests;
  std::vector<std::pair<const EndPort*, std::string_view>> targets;  // by request
  for (const auto& [end, wanted, known] : changes) {
    if (wanted.empty()) continue;
    for (const auto& [index, data] : protocol_.writes(end.is_switch(), wanted, known)) {
      const PortProtocol::Part part = protocol_.part(end.device(), index);
      requests.emplace_back(port_.set(end.address(), part.attribute, part.modifier))
          .mad.set_data(data);
      targets.emplace_back(&end, part.name);
    }
  }

  Refusals refusals;
  for (auto target = targets.begin(); const Reply& reply : port_.exchange(requests)) {
    const auto [end, name] = *target++;
    if (!reply.is_refusal()) continue;
    refusals.emplace(end->guid, Mismatch{end->name(),
                                         {fmt::format("Set of {}", name), "success",
                                          describe_status(reply.mad.status())}});
  }
  return refusals;
}

std::string Mismatch::text() const {
  return fmt::format("{}: {}: wanted {}, found {}", port, difference.field, difference.wanted,
                     difference.found);
}

std::vector<Mismatch> CcPorts::compare(const EndPort& port, const PortState& wanted,
                                       const Reading& reading, const Refusals& refusals) const {
  std::vector<Difference> differences;
  if (reading.answer != Answer::given) {
    differences.push_back({std::string(protocol_.part(port.device(), reading.failed_part).name),
                           "an answer", why_no_state(reading)});
  } else if (wanted != reading.state) {
    differences = protocol_.differences(port.device(), wanted, reading.state);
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
