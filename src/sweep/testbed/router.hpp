#pragma once

#include <optional>
#include <string>

#include "fabric/opensm/subnet_manager.hpp"
#include "sweep/testbed/testbed.hpp"

namespace ibccsweep {

struct Routing {
  std::shared_ptr<const Routes> routes;
  std::optional<std::string> note;
};

/// Has a real OpenSM route the site's topology, on an emulator of its own, with the base file and
/// the setup's options and files. Throws Error.
Routing route_with_opensm(const Campaign& campaign, const Setup& setup);

/// OpenSM falls back on minhop where the engine that `options` ask for fails, and says so only in
/// its log.
std::optional<std::string> routing_fallback(const SubnetManager& manager, const Options& options);

}  // namespace ibccsweep
