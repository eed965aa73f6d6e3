#pragma once

#include <vector>

#include "model/assumptions.hpp"
#include "model/service_levels.hpp"
#include "model/units.hpp"
#include "topology/routes.hpp"
#include "workload/flows/plan.hpp"

// What goes into a simulation.
namespace ibccsweep::model {

/// A fabric as the model takes it. Every cable of the topology must have a rate.
struct Fabric {
  const Topology& topology;
  const Routes& routes;
  const Assumptions& assumptions;
  ServiceLevels levels;
};

/// The adapter ports at both ends of a flow, on one rail.
struct Rail {
  PortRef from;
  PortRef to;
};

/// A flow, on the ports of a topology.
struct PlacedFlow {
  std::vector<Rail> rails;
  FlowShape shape;
  /// The flows of a group follow each other. Those of a collective have equally many rails.
  Id group = 0;
  std::pair<std::size_t, std::size_t> ranks;  ///< of its sender and receiver, in a collective

  [[nodiscard]] unsigned bulk_pairs() const {
    return shape.has_bulk() ? shape.queue_pairs * static_cast<unsigned>(rails.size()) : 0;
  }
};

}  // namespace ibccsweep::model
