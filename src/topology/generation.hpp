#pragma once

#include <map>

#include "topology/topology.hpp"

namespace ibccsweep {

/// The congestion control that a kind of switch is known for, from NVIDIA's firmware notes.
enum class CcGeneration : std::uint8_t {
  standard,  ///< presumably that of the specification's Annex A10
  log_only,  ///< answers the standard attributes, but only logs congestion
  dcqcn,     ///< NVIDIA's own, set by a policy file of NVIDIA's OpenSM
  unknown,
};

/// For each generation that the fabric has: how many switches of each model, such as
/// `Quantum-2 (NDR)`. It goes by their vendor and device ids.
std::map<CcGeneration, std::map<std::string, std::size_t>> switch_generations(
    const Topology& topology);

/// The bytes that a port could have sent in one tick of its PortXmitWait. NVIDIA documents that for
/// SwitchX and later; for others it is a guess. An adapter is taken to count as its switch does.
double bytes_per_wait_tick(const Topology& topology, PortRef port);

}  // namespace ibccsweep
