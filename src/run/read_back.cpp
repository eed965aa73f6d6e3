#include "run/read_back.hpp"

#include <algorithm>

namespace ibccsweep {
namespace {

Seconds decay_of(const PortState& state) {
  unsigned slowest = 0;
  for (const LevelSetting& level : state.adapters.levels) {
    if (level.ccti_increase > 0) slowest = std::max(slowest, level.ccti_timer);
  }
  return Seconds(kTimerTick) * slowest * state.table.limit;
}

}  // namespace

ReadBack::ReadBack(const MadPort& port, const Roster& roster, const FabricSnapshot& snapshot)
    : port_(port), roster_(roster), snapshot_(snapshot) {
  for (const auto& [guid, entry] : snapshot.ports) {
    if (entry.answer == Answer::given) known_.emplace(guid, entry.state);
  }
}

void ReadBack::want(const std::optional<Settings>& settings) {
  refusals_.clear();
  wanted_ = settings ? std::optional(PortState::from(*settings)) : std::nullopt;
}

const PortState& ReadBack::wanted(Guid guid) const {
  return wanted_ ? *wanted_ : snapshot_.ports.at(guid).state;
}

ReadBack::Result ReadBack::read(std::span<const EndPort> ports, Identity identity) {
  Result result;
  auto readings = read_ports(
      port_, ports, [&](const EndPort& end) { return wanted(end.guid).table.blocks(); }, identity);
  for (std::size_t i = 0; i < ports.size(); ++i) {
    const EndPort& port = ports[i];
    const Answer answer = readings[i].answer;
    const auto mismatches = compare(port, wanted(port.guid), readings[i], refusals_);
    if (answer == Answer::given) {
      known_[port.guid] = std::move(readings[i].state);
    } else {
      known_.erase(port.guid);
    }
    if (mismatches.empty()) continue;

    const bool excused = answer != Answer::given && roster_.is_bystander(port);
    auto& list = excused ? result.excused : result.mismatches;
    list.insert(list.end(), mismatches.begin(), mismatches.end());
    if (excused) continue;
    result.pending.push_back(port);
    result.refused = result.refused || answer == Answer::refused || refusals_.contains(port.guid);
  }
  return result;
}

void ReadBack::write(std::span<const EndPort> ports) {
  std::vector<Request> requests;
  for (const EndPort& port : ports) {
    // A port that did not answer last time may have left its LID to another.
    if (const auto known = known_.find(port.guid); known != known_.end()) {
      append_writes(port_, port, wanted(port.guid), &known->second, requests);
    }
  }
  refusals_ = send_writes(port_, ports, requests);
}

bool ReadBack::must_change(std::span<const EndPort> ports) const {
  return std::ranges::any_of(ports, [&](const EndPort& port) {
    const auto known = known_.find(port.guid);
    return known != known_.end() &&
           !compare(port, wanted(port.guid), {.state = known->second}).empty();
  });
}

Settings ReadBack::last_seen(Guid guid) const {
  const auto known = known_.find(guid);
  return known != known_.end() ? known->second.settings() : Settings();
}

bool ReadBack::has_rebooted(const EndPort& port) const {
  const auto known = known_.find(port.guid);
  return roster_.is_bystander(port) && known != known_.end() && known->second.is_blank();
}

Seconds ReadBack::longest_decay() const {
  if (wanted_) return decay_of(*wanted_);
  Seconds longest{0};
  for (const auto& [guid, entry] : snapshot_.ports) {
    longest = std::max(longest, decay_of(entry.state));
  }
  return longest;
}

}  // namespace ibccsweep
