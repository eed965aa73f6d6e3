#include "sweep/testbed/read_back.hpp"

#include <algorithm>

namespace ibccsweep {
ReadBack::ReadBack(const MadPort& port, const PortProtocol* protocol, const PortRoles& roles,
                   const FabricSnapshot& snapshot)
    : port_(port), protocol_(protocol), roles_(roles), snapshot_(snapshot) {
  for (const auto& [guid, entry] : snapshot.ports) {
    if (entry.answer == Answer::given) known_.emplace(guid, entry.state);
  }
}

void ReadBack::want(std::optional<ExpectedState> state) {
  refusals_.clear();
  wanted_ = std::move(state);
}

const PortState& ReadBack::wanted(const EndPort& port) const {
  return wanted_ ? wanted_->of(port.is_switch()) : snapshot_.ports.at(port.guid).state;
}

ReadBack::Result ReadBack::read(std::span<const EndPort> ports, Identity identity) {
  Result result;
  if (ports.empty()) return result;
  auto readings = cc().read(
      ports,
      [&](const EndPort& end) { return protocol_->parts_to_compare(end.device(), wanted(end)); },
      identity);
  for (std::size_t i = 0; i < ports.size(); ++i) {
    const EndPort& port = ports[i];
    const Answer answer = readings[i].answer;
    const auto mismatches = cc().compare(port, wanted(port), readings[i], refusals_);
    if (answer == Answer::given) {
      known_[port.guid] = std::move(readings[i].state);
    } else {
      known_.erase(port.guid);
    }
    if (mismatches.empty()) continue;

    const bool excused = answer != Answer::given && roles_.is_bystander(port);
    auto& list = excused ? result.excused : result.mismatches;
    list.insert(list.end(), mismatches.begin(), mismatches.end());
    if (excused) continue;
    result.pending.push_back(port);
    result.refused = result.refused || answer == Answer::refused || refusals_.contains(port.guid);
  }
  return result;
}

void ReadBack::write(std::span<const EndPort> ports) {
  std::vector<CcPorts::Change> changes;
  for (const EndPort& port : ports) {
    // A port that did not answer last time may have left its LID to another.
    if (const auto known = known_.find(port.guid); known != known_.end()) {
      changes.push_back({port, wanted(port), known->second});
    }
  }
  refusals_ = changes.empty() ? Refusals() : cc().write(changes);
}

bool ReadBack::must_change(std::span<const EndPort> ports) const {
  return std::ranges::any_of(ports, [&](const EndPort& port) {
    const auto known = known_.find(port.guid);
    return known != known_.end() &&
           !cc().compare(port, wanted(port), {.state = known->second}).empty();
  });
}

const PortState& ReadBack::wanted_of_all(bool is_switch) const {
  static const PortState none;
  return wanted_ ? wanted_->of(is_switch) : none;
}

const PortState& ReadBack::last_seen(Guid guid) const {
  static const PortState unknown;
  const auto known = known_.find(guid);
  return known != known_.end() ? known->second : unknown;
}

bool ReadBack::has_rebooted(const EndPort& port) const {
  const auto known = known_.find(port.guid);
  return roles_.is_bystander(port) && known != known_.end() && protocol_->is_blank(known->second);
}

Seconds ReadBack::longest_decay() const {
  if (protocol_ == nullptr) return Seconds(0);
  if (wanted_) return protocol_->recovery_time(wanted_->adapters);
  Seconds longest{0};
  for (const auto& [guid, entry] : snapshot_.ports) {
    if (!entry.is_switch) longest = std::max(longest, protocol_->recovery_time(entry.state));
  }
  return longest;
}

}  // namespace ibccsweep
