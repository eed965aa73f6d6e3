#pragma once

#include "formats/config_file.hpp"
#include "topology/topology.hpp"

namespace ibccsweep {

/// Whether reliable connections on SL 0 are routed adaptively, and how we know.
struct RoutingFinding {
  bool is_adaptive = false;
  std::string sentence;
};

/// Goes by the config's options. Where those do not tell which OpenSM reads it, it takes `opensm`,
/// or else NVIDIA's if the fabric has Quantum switches.
RoutingFinding find_routing(const Topology& topology, const ConfigFile& config,
                            std::optional<Dialect> opensm);

}  // namespace ibccsweep
