#pragma once

#include "formats/config_file.hpp"
#include "topology/topology.hpp"

namespace ibccsweep {

/// Whether reliable connections on SL 0 are routed adaptively, and how we know.
struct RoutingFinding {
  bool is_adaptive = false;
  std::string sentence;
};

/// The OpenSM that a fabric with these switches most likely runs: NVIDIA's if any is a Quantum.
const Dialect& dialect_for(const Topology& topology);

/// Decides by the config's options. Where those do not tell which OpenSM reads the config, that is
/// `opensm`, or the likely one for the topology if `opensm` is null.
RoutingFinding find_routing(const Topology& topology, const ConfigFile& config,
                            const Dialect* opensm);

inline constexpr std::string_view kTorusEngine = "torus-2qos";

/// The first of the routing engines of `base` under `changes` that avoids deadlock by giving each
/// path an SL.
std::optional<std::string> engine_with_path_levels(const ConfigFile& base, const Options& changes);

}  // namespace ibccsweep
