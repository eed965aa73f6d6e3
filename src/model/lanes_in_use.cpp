#include "model/lanes_in_use.hpp"

#include <span>

namespace ibccsweep::model {

LanesInUse::LanesInUse(const Fabric& fabric, const std::set<unsigned>& levels)
    : operational_(std::min(fabric.assumptions.virtual_lanes, fabric.levels.most_lanes)) {
  PortLanes without_qos;
  for (unsigned level = 0; level < without_qos.lane_of_level.size(); ++level) {
    without_qos.lane_of_level.at(level) = level % operational_;
    if (level < operational_) without_qos.low.push_back({level, 1});
  }
  adapters_ = renumbered(fabric.levels.adapters.value_or(without_qos), levels, "adapters");
  switches_ = renumbered(fabric.levels.switches.value_or(without_qos), levels, "switches");
}

/// As OpenSM does, this wraps the lanes that a port does not have around those that it has.
PortLanes LanesInUse::renumbered(const PortLanes& given, const std::set<unsigned>& levels,
                                 std::string_view ports) {
  const auto number_of = [&](unsigned lane) {
    return static_cast<unsigned>(std::ranges::find(lanes_, lane % operational_) - lanes_.begin());
  };
  PortLanes used{.high_limit = given.high_limit};
  for (const unsigned level : levels) {
    const unsigned lane = given.lane_of_level.at(level);
    if (lane == PortLanes::kDropped) {
      throw Error(
          "the {} would drop all packets of SL {}, because the config's sl2vl maps it to lane 15",
          ports, level);
    }
    if (number_of(lane) == lanes_.size()) lanes_.push_back(lane % operational_);
    used.lane_of_level.at(level) = number_of(lane);
  }
  // NVIDIA's ports have tables of 8 entries, and OpenSM leaves out those that do not fit.
  const std::size_t entries = std::max(8U, operational_);
  for (const auto table : {&PortLanes::high, &PortLanes::low}) {
    for (const auto [lane, weight] :
         std::span(given.*table).first(std::min((given.*table).size(), entries))) {
      if (weight > 0 && number_of(lane) < lanes_.size()) {
        (used.*table).push_back({number_of(lane), weight});
      }
    }
  }
  for (const unsigned level : levels) {
    const unsigned number = used.lane_of_level.at(level);
    if (std::ranges::count(used.high, number, &LaneWeight::lane) +
            std::ranges::count(used.low, number, &LaneWeight::lane) ==
        0) {
      throw Error(
          "the {} would never send a packet of SL {}, because neither of the config's vlarb tables "
          "gives its lane {} a weight",
          ports, level, lanes_[number]);
    }
  }
  return used;
}

}  // namespace ibccsweep::model
