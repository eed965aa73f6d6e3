#pragma once

#include <span>
#include <vector>

#include "workload/flows/plan.hpp"

// A rail joins the n-th adapter port of a sender to the n-th port of its receiver.
namespace ibccsweep {

/// Returns for each host of `plan` the most rails that any of its groups asks for.
std::vector<unsigned> wanted_rails(const TrafficPlan& plan);

/// Returns the number of rails of each of `flows`, if the hosts of `plan` have `ports` ports each.
/// A flow has as many as both its hosts have, and a collective as many as all its hosts have.
std::vector<unsigned> rails_of_flows(const TrafficPlan& plan, std::span<const Flow> flows,
                                     std::span<const unsigned> ports);

}  // namespace ibccsweep
