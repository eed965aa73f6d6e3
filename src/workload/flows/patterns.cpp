#include "workload/flows/patterns.hpp"

#include <map>
#include <numeric>

#include "support/hash.hpp"

namespace ibccsweep {
namespace {

/// Returns each host's receiver. They form one cycle, so that no host sends to itself.
Strings partners(const Strings& hosts, std::uint64_t seed) {
  std::vector<std::size_t> cycle(hosts.size());
  std::iota(cycle.begin(), cycle.end(), 0);
  std::ranges::sort(cycle, {}, [&](std::size_t index) { return mix(index, seed); });
  Strings receivers(hosts.size());
  for (std::size_t i = 0; i < cycle.size(); ++i) {
    receivers[cycle[i]] = hosts[cycle[(i + 1) % cycle.size()]];
  }
  return receivers;
}

using HostPair = std::pair<std::size_t, std::size_t>;

std::optional<HostPair> victim_of(std::size_t hot, std::size_t count, const PathFinder& path) {
  std::map<PortRef, std::vector<std::size_t>> senders_on;
  for (std::size_t host = 0; host < count; ++host) {
    if (host == hot) continue;
    for (const PortRef link : path(host, hot)) senders_on[link].push_back(host);
  }
  for (std::size_t from = 0; from < count; ++from) {
    for (std::size_t to = 0; to < count; ++to) {
      if (from == hot || to == hot || from == to) continue;
      // The victim's own hosts stop being contributors.
      const auto contributes = [&](std::size_t host) { return host != from && host != to; };
      for (const PortRef link : path(from, to)) {
        if (std::ranges::any_of(senders_on[link], contributes)) return HostPair(from, to);
      }
    }
  }
  return std::nullopt;
}

}  // namespace

std::vector<FlowGroup> pattern_groups(TrafficPattern pattern, const Strings& hosts,
                                      std::uint64_t seed) {
  // `victim` needs two hosts for the victim flow, a hot receiver, and two senders to overload it.
  const std::size_t fewest = pattern == TrafficPattern::victim ? 5 : 2;
  if (hosts.size() < fewest) {
    throw InputError("{} needs at least {} hosts, but has only {}; name them under hosts",
                     kTrafficPatterns[pattern], fewest, hosts.size());
  }
  const auto middle = hosts.begin() + static_cast<std::ptrdiff_t>(hosts.size() / 2);
  switch (pattern) {
    case TrafficPattern::incast:
      return {{"flows", {hosts.begin() + 1, hosts.end()}, {hosts.front()}}};
    case TrafficPattern::permutation:
      return {{"flows", hosts, partners(hosts, seed), Pairing::in_order}};
    case TrafficPattern::bisection:
      return {{"flows", {hosts.begin(), middle}, {middle, hosts.end()}, Pairing::in_steps}};
    case TrafficPattern::all_to_all:
      return {{"flows", hosts, hosts}};
    case TrafficPattern::victim:
      break;
  }
  return {{"victim"}, {"contributors"}};
}

void place_victim(const Strings& hosts, const PathFinder& path, std::vector<FlowGroup>& groups) {
  constexpr std::size_t kMostTries = 64;  // each may look at every pair of hosts
  for (std::size_t hot = 0; hot < std::min(hosts.size(), kMostTries); ++hot) {
    const auto victim = victim_of(hot, hosts.size(), path);
    if (!victim) continue;
    groups.at(0).from = {hosts[victim->first]};
    groups.at(0).to = {hosts[victim->second]};
    FlowGroup& contributors = groups.at(1);
    contributors.to = {hosts[hot]};
    contributors.from.clear();
    for (std::size_t host = 0; host < hosts.size(); ++host) {
      if (!contains(std::array{hot, victim->first, victim->second}, host)) {
        contributors.from.push_back(hosts[host]);
      }
    }
    return;
  }
  throw InputError(
      "among these hosts, no flow shares a link with flows to another receiver, so there can be no "
      "victim; take several hosts from each of two switches");
}

}  // namespace ibccsweep
