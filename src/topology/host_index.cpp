#include "topology/host_index.hpp"

#include "support/error.hpp"
#include "support/pattern.hpp"
#include "support/value.hpp"
#include "topology/generation.hpp"

namespace ibccsweep {

bool is_named_like_storage(std::string_view host) {
  static const Pattern names(
      R"((?i)(^|[\d_.-])(oss|ost|mds|nsd|ddn|nfs|io|stor|storage|gpfs|lustre|beegfs|weka)([\d_.-]|$))");
  return names.search(host).has_value();
}

std::string short_host_name(std::string_view host) { return lower(host.substr(0, host.find('.'))); }

HostIndex::HostIndex(const Topology& topology, GivenPorts given)
    : topology_(topology), given_(std::move(given)) {
  for (const PortRef ref : topology.end_ports()) {
    const Node& node = topology.nodes[ref.node];
    if (node.type != NodeType::adapter || is_further_plane(topology, ref)) continue;
    by_guid_.emplace(topology.port(ref).guid, ref);
    by_short_name_.emplace(short_host_name(node.host()), ref);
  }
}

std::vector<PortRef> HostIndex::find(const std::string& host) const {
  auto guid = find_in(given_, host);
  if (!guid && host.starts_with("0x")) guid = Guid{to_unsigned(host, 16).value_or(0)};
  if (guid) {
    const auto port = find_in(by_guid_, *guid);
    return port ? std::vector{*port} : std::vector<PortRef>();
  }

  std::vector<PortRef> ports;
  for (auto [at, end] = by_short_name_.equal_range(short_host_name(host)); at != end; ++at) {
    ports.push_back(at->second);
  }
  const auto is_other = [&](PortRef ref) { return topology_.nodes[ref.node].host() != host; };
  if (contains(host, '.') && !std::ranges::all_of(ports, is_other)) std::erase_if(ports, is_other);
  std::ranges::sort(ports, {}, [&](PortRef ref) {
    const Node& node = topology_.nodes[ref.node];
    return std::tuple(std::string_view(node.description), node.guid, ref.port);
  });
  return ports;
}

PortRef HostIndex::at(const std::string& host) const {
  if (const auto ports = find(host); !ports.empty()) return ports.front();
  if (given_.contains(host)) {
    throw InputError("no adapter has the port GUID that the site's `ports` gives for {}", host);
  }
  const bool is_switch = topology_.nodes[topology_.find(host).front()].is_switch();
  throw InputError("{} is {}, but flows can only run between hosts", printable(host),
                   is_switch ? "a switch" : "not a cabled adapter");
}

Strings HostIndex::all() const {
  Strings names;
  std::optional<std::size_t> last_node;
  for (const PortRef ref : topology_.end_ports()) {
    const Node& node = topology_.nodes[ref.node];
    if (node.type != NodeType::adapter || node.is_aggregation_node()) continue;
    if (std::exchange(last_node, ref.node) == ref.node) continue;
    const std::string host(node.host());
    const auto ports = find(host);
    const bool named = !host.empty() && !ports.empty() && ports.front() == ref;
    names.push_back(named ? host : format_guid(topology_.port(ref).guid));
  }
  // Sorting by length first puts h2 before h10, whatever the order of the dump is.
  std::ranges::sort(names, {}, [](const std::string& name) {
    return std::pair(name.size(), std::string_view(name));
  });
  return names;
}

}  // namespace ibccsweep
