#include "sweep/checks/port_roles.hpp"

#include <algorithm>

namespace ibccsweep {
namespace {

std::set<Guid> guids_of(const Subnet& subnet) {
  std::set<Guid> guids;
  for (const EndPort& port : subnet.ports) guids.insert(port.guid);
  return guids;
}

/// Each cable between two switches, once, by the lower of its ends.
std::map<std::pair<Guid, unsigned>, std::string> trunks(const Subnet& subnet) {
  std::map<std::pair<Guid, unsigned>, std::string> cables;
  for (const Node& node : subnet.topology.nodes) {
    for (unsigned number = 1; node.is_switch() && number < node.ports.size(); ++number) {
      const auto peer = node.ports[number].peer;
      if (!peer) continue;
      const Node& far = subnet.topology.nodes[peer->node];
      if (!far.is_switch() || std::pair(far.guid, peer->port) < std::pair(node.guid, number)) {
        continue;
      }
      cables[{node.guid, number}] =
          fmt::format("the link from {} port {} to {}", node.description, number, far.description);
    }
  }
  return cables;
}

}  // namespace

PortRoles::PortRoles(const Campaign& campaign, Subnet subnet)
    : exempt_(campaign.required_site().fabric.exempt),
      can_read_back_(campaign.protocol() != nullptr),
      start_(std::move(subnet)),
      subnet_(start_) {
  // On an emulated fabric, commands run on real hosts that the topology knows nothing of.
  if (campaign.required_site().fabric.is_attached()) find_hosts(campaign);
  const bool hosts_are_named = !participants_.empty();
  for (const EndPort& port : subnet_.ports) {
    if (port.is_switch() || (hosts_are_named && participants_.contains(port.guid))) {
      essential_[port.guid] = port.name();
    }
    if (!hosts_are_named && !is_exempt(port)) participants_.insert(port.guid);
  }
}

void PortRoles::find_hosts(const Campaign& campaign) {
  const GivenPorts& given = campaign.required_site().ports;
  const HostIndex index(subnet_.topology, given);
  for (const std::string& host : campaign.test_hosts()) {
    std::vector<Guid> ports;
    for (const PortRef ref : index.find(host)) ports.push_back(subnet_.topology.port(ref).guid);
    if (ports.empty() && !given.contains(host) &&
        (host == "localhost" || short_host_name(host) == short_host_name(host_name()))) {
      ports.push_back(subnet_.ports.front().guid);
    }
    if (ports.empty()) dead_hosts_.push_back(host);
    participants_.insert(ports.begin(), ports.end());
    host_ports_.emplace(host, std::move(ports));
  }
}

Strings PortRoles::losses(const Subnet& before, const Subnet& now) const {
  Strings lost;
  const std::set<Guid> present = guids_of(now);
  for (const EndPort& port : before.ports) {
    if (!present.contains(port.guid) && !is_bystander(port)) lost.push_back(port.name());
  }
  const auto remaining = trunks(now);
  for (const auto& [end, name] : trunks(before)) {
    if (!remaining.contains(end)) lost.push_back(name);
  }
  return lost;
}

Strings PortRoles::update(Subnet subnet) {
  Strings lost = losses(subnet_, subnet);
  subnet_ = std::move(subnet);
  return lost;
}

std::vector<EndPort> PortRoles::cc_ports() const {
  std::vector<EndPort> ports = subnet_.ports;
  std::erase_if(ports, [&](const EndPort& port) { return !can_read_back_ || is_exempt(port); });
  return ports;
}

bool PortRoles::is_exempt(const EndPort& port) const {
  const Node& node = subnet_.node(port);
  return node.type == NodeType::router || node.is_aggregation_node() ||
         std::ranges::any_of(exempt_,
                             [&](const std::string& name) { return node.is_called(name); });
}

bool PortRoles::is_bystander(const EndPort& port) const {
  return !port.is_switch() && !participants_.contains(port.guid);
}

Strings PortRoles::missing() const {
  const std::set<Guid> present = guids_of(subnet_);
  Strings names;
  for (const auto& [guid, name] : essential_) {
    if (!present.contains(guid)) names.push_back(name);
  }
  return names;
}

}  // namespace ibccsweep
