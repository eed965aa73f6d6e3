#pragma once

#include "topology/routes.hpp"

namespace ibccsweep {

/// A fabric, and how it is routed.
struct RoutedFabric {
  Topology topology;
  Routes routes;
  bool is_adaptive = false;

  /// Takes in a later view of the fabric, and returns the number here of each of that view's nodes.
  /// What has gone stays, and no node changes its number, so that earlier readings keep their
  /// sense.
  std::vector<std::size_t> update(const Topology& seen);
  /// Takes in the routes of such a view, after `update`. A host that has gone keeps its old route.
  void update(const Topology& seen, Routes seen_routes);
};

}  // namespace ibccsweep
