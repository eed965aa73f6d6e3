#pragma once

#include <functional>
#include <vector>

#include "topology/topology.hpp"
#include "workload/flows/plan.hpp"

namespace ibccsweep {

enum class TrafficPattern : std::uint8_t { incast, victim, permutation, bisection, all_to_all };

inline constexpr Choices<TrafficPattern, 5> kTrafficPatterns{
    {"incast", "victim", "permutation", "bisection", "all-to-all"}};

/// Returns the pattern's groups over `hosts`. Those of `victim` depend on routes, so they have no
/// hosts until place_victim is called. Throws InputError if there are too few hosts.
std::vector<FlowGroup> pattern_groups(TrafficPattern pattern, const Strings& hosts,
                                      std::uint64_t seed);

/// The ports that packets leave by, between two of the hosts by index.
using PathFinder = std::function<std::vector<PortRef>(std::size_t from, std::size_t to)>;

/// Fills in the groups of the `victim` pattern: one flow that shares a link, but no host, with the
/// flows of all other hosts to one. The same routes give the same choice. Throws InputError if the
/// routes allow none.
void place_victim(const Strings& hosts, const PathFinder& path, std::vector<FlowGroup>& groups);

}  // namespace ibccsweep
