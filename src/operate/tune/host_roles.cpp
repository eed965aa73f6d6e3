#include "operate/tune/host_roles.hpp"

#include <set>

#include "support/pattern.hpp"
#include "topology/generation.hpp"
#include "topology/shortest_paths.hpp"

namespace ibccsweep::tuning {
namespace {

using Hosts = std::vector<HostRoles::Host>;

/// An adapter keeps its maker's description, or a new system's name, until someone sets another.
bool is_unnamed(const Node& node) {
  static const Pattern usable(R"(^[A-Za-z0-9]\w*([.-]\w+)*$)");
  static const Pattern factory(
      R"((?i)^(localhost|ubuntu|debian|MT\d+|QLogic|Mellanox)\b|Mellanox Technologies)");
  static const Pattern device(R"((?i)^(HCA-?\d+|(mlx\d|hfi1)_\d+|(mthca|qib)\d+)$)");
  return !usable.search(node.host()) || node.host().starts_with("0x") ||
         factory.search(node.description) || device.search(node.host());
}

std::string names_of(const Hosts& hosts) {
  Strings names;
  for (const HostRoles::Host& host : hosts) names.push_back(host.name);
  return join_some(names, 4);
}

/// Moves the hosts for which `test` holds out of `hosts`.
template <typename Test>
Hosts take_out(Hosts& hosts, Test test) {
  const auto taken = std::ranges::stable_partition(hosts, std::not_fn(test));
  Hosts others(taken.begin(), taken.end());
  hosts.erase(taken.begin(), taken.end());
  return others;
}

HostRoles::Host host_at(std::string name, PortRef port, const Topology& topology) {
  const auto& rate = topology.port(port).rate;
  return {std::move(name), port, (rate ? *rate : topology.usual_rate()).gbps()};
}

Hosts hosts_called(const Strings& names, const Topology& topology, const HostIndex& index) {
  Hosts hosts;
  std::set<PortRef> seen;
  for (const std::string& name : names) {
    if (seen.insert(index.at(name)).second) {
      hosts.push_back(host_at(name, index.at(name), topology));
    }
  }
  return hosts;
}

Hosts all_hosts(const Topology& topology, const HostIndex& index, Strings& assumptions) {
  Hosts hosts;
  std::size_t unnamed = 0;
  for (const PortRef port : topology.end_ports()) {
    const Node& node = topology.nodes[port.node];
    if (node.type != NodeType::adapter || node.is_aggregation_node() ||
        is_further_plane(topology, port)) {
      continue;
    }
    // No host has so many rails, so they would be many hosts with one name.
    constexpr std::size_t kMostRails = 32;
    const bool is_named =
        !is_unnamed(node) && index.find(std::string(node.host())).size() <= kMostRails;
    const std::string name =
        is_named ? std::string(node.host()) : format_guid(topology.port(port).guid);
    if (index.at(name) != port) continue;  // another rail of that host
    hosts.push_back(host_at(name, port, topology));
    if (!is_named) ++unnamed;
  }
  if (unnamed > 0) {
    assumptions.push_back(
        fmt::format("The dump gives no host name for {}. Each counts as a host of its own, and "
                    "goes by its GUID.",
                    counted(unnamed, "adapter port")));
  }
  return hosts;
}

/// Keeps the largest set of hosts that can reach each other through switches.
void keep_largest_island(const Topology& topology, Hosts& hosts, Strings& assumptions) {
  ShortestPaths paths(topology);
  const std::size_t all = hosts.size();
  Hosts largest;
  while (hosts.size() > largest.size()) {
    const PortRef first = hosts.front().port;
    Hosts island = take_out(hosts, [&](const HostRoles::Host& host) {
      return host.port == first || paths.connects(host.port, first);
    });
    if (island.size() > largest.size()) largest = std::move(island);
  }
  hosts = std::move(largest);
  if (hosts.size() < all) {
    assumptions.push_back(
        fmt::format("The dump holds parts with no cable between them. Only the largest is tuned, "
                    "with {} of {}: {}.",
                    hosts.size(), counted(all, "host"), names_of(hosts)));
  }
}

/// Takes out the hosts whose names match, unless that would leave half of the hosts or fewer.
Hosts take_out_named(Hosts& hosts, bool (*matches)(std::string_view)) {
  Hosts rest = hosts;
  Hosts taken = take_out(rest, [&](const HostRoles::Host& host) { return matches(host.name); });
  if (2 * rest.size() <= hosts.size()) return {};
  hosts = std::move(rest);
  return taken;
}

Hosts set_storage_aside(Hosts& hosts, const std::optional<Hosts>& given, Strings& assumptions) {
  Hosts servers = given ? *given : take_out_named(hosts, is_named_like_storage);
  std::erase_if(hosts, [&](const HostRoles::Host& host) {
    return std::ranges::count(servers, host.port, &HostRoles::Host::port) > 0;
  });
  if (servers.empty()) {
    assumptions.emplace_back(
        "No storage server is known. Name them with --storage to have a service level for them "
        "weighed.");
  } else {
    assumptions.push_back(fmt::format("{} storage servers: {}.",
                                      given ? "These are the" : "By their names, these are the",
                                      names_of(servers)));
  }
  return servers;
}

bool is_named_like_a_service(std::string_view host) {
  static const Pattern names(R"((?i)login|mgmt|master|ufm|admin|service|frontend|head|gateway)");
  return names.search(host).has_value();
}

void leave_out_service_hosts(Hosts& hosts, Strings& assumptions) {
  if (const Hosts servers = take_out_named(hosts, is_named_like_a_service); !servers.empty()) {
    assumptions.push_back(
        fmt::format("By their names, these run no jobs, and are left out: {}.", names_of(servers)));
  }
}

/// The further adapters of those hosts, each as a host that goes by its GUID.
Hosts further_rails(const Hosts& hosts, const Topology& topology, const HostIndex& index,
                    Strings& assumptions) {
  Hosts rails;
  Hosts railed;
  for (const HostRoles::Host& host : hosts) {
    const std::size_t before = rails.size();
    for (const PortRef port : index.find(host.name)) {
      if (port == host.port || is_further_plane(topology, port)) continue;
      rails.push_back(host_at(format_guid(topology.port(port).guid), port, topology));
    }
    if (rails.size() > before) railed.push_back(host);
  }
  if (!railed.empty()) {
    assumptions.push_back(
        fmt::format("Adapters with one host name are that host's rails; {} several: {}.",
                    counted(railed.size(), "host has", "hosts have"), names_of(railed)));
  }
  return rails;
}

}  // namespace

HostRoles::HostRoles(const Topology& topology, const Given& given) {
  const HostIndex index(topology, given.ports);
  Hosts hosts = given.hosts ? hosts_called(*given.hosts, topology, index)
                            : all_hosts(topology, index, assumptions);
  keep_largest_island(topology, hosts, assumptions);
  storage = set_storage_aside(
      hosts,
      given.storage ? std::optional(hosts_called(*given.storage, topology, index)) : std::nullopt,
      assumptions);
  for (const Host& server : storage) {
    std::ranges::copy(index.find(server.name), std::back_inserter(storage_ports));
  }
  if (!given.hosts) leave_out_service_hosts(hosts, assumptions);

  const std::size_t named = hosts.size();
  const Hosts rails = further_rails(hosts, topology, index, assumptions);
  has_unused_rails = given.is_first_rail_only && !rails.empty();
  if (has_unused_rails) {
    assumptions.emplace_back(
        "Each host sends on its first adapter, so the answer holds only for traffic that stays on "
        "its rail.");
  } else if (!rails.empty()) {
    ShortestPaths paths(topology);
    std::ranges::copy_if(rails, std::back_inserter(hosts),
                         [&, first = hosts.front().port](const Host& rail) {
                           return paths.connects(rail.port, first);
                         });
  }

  // The same order whichever way the dump was walked.
  std::ranges::sort(hosts, {}, [](const Host& host) {
    return std::pair(host.name.size(), std::string_view(host.name));
  });
  std::map<std::size_t, std::size_t> places;
  std::map<Gbps, std::size_t> rates{{topology.usual_rate().gbps(), 0}};
  for (const Host& host : hosts) {
    const auto [place, is_new] =
        places.emplace(topology.port(host.port).peer.value_or(PortRef()).node, leaves.size());
    (is_new ? leaves.emplace_back() : leaves[place->second]).push_back(host);
    ++rates[host.rate];
  }
  link = std::ranges::max_element(rates, {}, [](const auto& rate) { return rate.second; })->first;
  assumptions.insert(
      assumptions.begin(),
      fmt::format(
          "{} on {} can send{}, most at {:.4g} Gb/s{}.", counted(named, "host"),
          counted(leaves.size(), "switch", "switches"),
          hosts.size() > named ? fmt::format(" from {} adapters", grouped(hosts.size())) : "",
          link.count(), given.hosts ? "" : "; --hosts names others"));
}

std::size_t HostRoles::host_count() const {
  std::size_t count = 0;
  for (const Hosts& leaf : leaves) count += leaf.size();
  return count;
}

}  // namespace ibccsweep::tuning
