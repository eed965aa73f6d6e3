#include "operate/tune/host_roles.hpp"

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

HostRoles::Host host_called(std::string name, const Topology& topology, const HostIndex& index) {
  const PortRef port = index.at(name);
  const std::size_t rails = index.find(name).size();
  return {std::move(name), port, rails,
          topology.port(port).rate.value_or(topology.usual_rate()).gbps()};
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
    hosts.push_back(host_called(name, topology, index));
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

/// Takes out storage and service hosts, unless those are most of the fabric. Returns the former.
Hosts set_servers_aside(Hosts& hosts, Strings& assumptions) {
  static const Pattern storage(
      R"((?i)(^|[\d_.-])(oss|ost|mds|nsd|ddn|nfs|io|stor|storage|gpfs|lustre|beegfs|weka)([\d_.-]|$))");
  static const Pattern service(R"((?i)login|mgmt|master|ufm|admin|service|frontend|head|gateway)");
  Hosts rest = hosts;
  Hosts stores = take_out(
      rest, [](const HostRoles::Host& host) { return storage.search(host.name).has_value(); });
  const Hosts servers = take_out(
      rest, [](const HostRoles::Host& host) { return service.search(host.name).has_value(); });
  if (2 * rest.size() <= hosts.size()) return {};
  hosts = std::move(rest);
  if (!stores.empty()) {
    assumptions.push_back(
        fmt::format("By their names, these are storage, and only receive: {}.", names_of(stores)));
  }
  if (!servers.empty()) {
    assumptions.push_back(
        fmt::format("By their names, these run no jobs, and are left out: {}.", names_of(servers)));
  }
  return stores;
}

}  // namespace

HostRoles::HostRoles(const Topology& topology, const GivenPorts& ports,
                     const std::optional<Strings>& named) {
  const HostIndex index(topology, ports);
  Hosts hosts = named ? Hosts() : all_hosts(topology, index, assumptions);
  for (const std::string& name : named.value_or(Strings())) {
    const Host host = host_called(name, topology, index);
    if (std::ranges::count(hosts, host.port, &Host::port) == 0) hosts.push_back(host);
  }
  keep_largest_island(topology, hosts, assumptions);
  if (!named) storage = set_servers_aside(hosts, assumptions);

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
      fmt::format("{} on {} can send, most at {:.4g} Gb/s{}.", counted(hosts.size(), "host"),
                  counted(leaves.size(), "switch", "switches"), link.count(),
                  named ? "" : "; --hosts names others"));
  if (const Hosts railed = take_out(hosts, [](const Host& host) { return host.rails > 1; });
      !railed.empty()) {
    assumptions.push_back(
        fmt::format("Adapters with one host name are that host's rails; {} several: {}.",
                    counted(railed.size(), "host has", "hosts have"), names_of(railed)));
  }
}

std::size_t HostRoles::host_count() const {
  std::size_t count = 0;
  for (const Hosts& leaf : leaves) count += leaf.size();
  return count;
}

}  // namespace ibccsweep::tuning
