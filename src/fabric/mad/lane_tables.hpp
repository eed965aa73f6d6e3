#pragma once

#include <map>

#include "fabric/mad/subnet.hpp"

namespace ibccsweep {

/// What OpenSM sets on a port under `qos TRUE`. Under `qos FALSE` it sends nothing, so the tables
/// of an earlier config stay on the ports until someone writes the old ones back.
struct LaneTables {
  AttributeData lane_of_level{};
  AttributeData low_arbitration{};
  AttributeData high_arbitration{};

  [[nodiscard]] unsigned lane_of(unsigned level) const {
    return (lane_of_level.at(level / 2) >> (level % 2 == 0 ? 4 : 0)) & 0xfU;
  }
  bool operator==(const LaneTables&) const = default;
};

/// By the GUID of an adapter port or a switch, and the number of the port.
using LaneSnapshot = std::map<std::pair<Guid, unsigned>, LaneTables>;

/// Reads the cabled ports that have these tables. A switch has an SL-to-VL table for each pair of
/// ports, and those that lead to one port are taken to be alike.
LaneSnapshot read_lane_tables(const MadPort& port, const Subnet& subnet);

/// Writes the tables that differ from `wanted`, and returns the ports that differ even then. Ports
/// that have left the fabric do not count.
Strings write_lane_tables(const MadPort& port, const Subnet& subnet, const LaneSnapshot& wanted);

}  // namespace ibccsweep
