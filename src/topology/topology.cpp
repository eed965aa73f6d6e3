#include "topology/topology.hpp"

#include <algorithm>
#include <map>

#include "support/error.hpp"
#include "support/hash.hpp"
#include "support/number.hpp"
#include "support/text.hpp"

namespace ibccsweep {

std::string format_guid(Guid guid) { return fmt::format("{:#018x}", raw(guid)); }

bool Node::is_aggregation_node() const {
  return type == NodeType::adapter && description.find("Aggregation Node") != std::string::npos;
}

std::string_view Node::host() const {
  const std::string_view text = trim(description);
  return text.substr(0, text.find_first_of(" \t"));
}

bool Node::is_called(std::string_view name) const {
  if (name == description || name == host()) return true;
  if (is_switch() && description.find(fmt::format(";{}:", name)) != std::string::npos) return true;
  const auto number = name.starts_with("0x") ? to_unsigned(name, 16) : std::nullopt;
  if (!number || *number == 0) return false;
  return std::ranges::count(ports, Guid{*number}, &Port::guid) > 0;
}

void Topology::connect(PortRef a, PortRef b, std::optional<LinkRate> rate) {
  port(a).peer = b;
  port(b).peer = a;
  port(a).rate = port(b).rate = rate;
}

std::vector<PortRef> Topology::end_ports() const {
  std::vector<PortRef> found;
  for (std::size_t node = 0; node < nodes.size(); ++node) {
    if (nodes[node].is_switch()) {
      found.push_back({node, 0});
      continue;
    }
    for (unsigned number = 1; number < nodes[node].ports.size(); ++number) {
      if (nodes[node].ports[number].peer) found.push_back({node, number});
    }
  }
  return found;
}

std::size_t Topology::count_end_ports(NodeType type) const {
  return std::ranges::count(end_ports(), type, [&](PortRef ref) { return nodes[ref.node].type; });
}

std::size_t Topology::count_links() const {
  std::size_t ends = 0;
  for (const Node& node : nodes) {
    ends += std::ranges::count_if(node.ports, [](const Port& end) { return end.peer.has_value(); });
  }
  return ends / 2;
}

LinkRate Topology::usual_rate() const {
  std::map<std::pair<unsigned, LaneSpeed>, std::size_t> counts{{{4, LaneSpeed::sdr}, 0}};
  for (const Node& node : nodes) {
    for (const Port& port : node.ports) {
      if (port.peer && port.rate) ++counts[{port.rate->lanes, port.rate->speed}];
    }
  }
  const auto [lanes, speed] =
      std::ranges::max_element(counts, {}, [](const auto& entry) { return entry.second; })->first;
  return {lanes, speed};
}

std::string Topology::label(std::size_t node) const {
  const std::string& description = nodes.at(node).description;
  const bool unique =
      !description.empty() && std::ranges::count(nodes, description, &Node::description) == 1;
  return printable(description) + (unique ? "" : ' ' + format_guid(nodes[node].guid));
}

std::vector<std::size_t> Topology::find(std::string_view name) const {
  std::vector<std::size_t> found;
  Strings known;
  for (std::size_t node = 0; node < nodes.size(); ++node) {
    if (nodes[node].is_called(name)) found.push_back(node);
    known.emplace_back(nodes[node].host());
  }
  if (found.empty()) {
    throw InputError("the topology has no node called \"{}\"{}", name, did_you_mean(name, known));
  }
  return found;
}

std::string Topology::hash() const {
  const auto name = [&](PortRef ref) {
    const Guid guid = nodes[ref.node].is_switch() ? port({ref.node, 0}).guid : port(ref).guid;
    return fmt::format("{}/{}", raw(guid), ref.port);
  };
  Strings cables;
  for (const Node& node : nodes) {
    for (const Port& end : node.ports) {
      if (!end.peer) continue;
      const auto self = port(*end.peer).peer.value_or(PortRef{});
      cables.push_back(
          fmt::format("{} {} {}", name(self), name(*end.peer), end.rate ? end.rate->text() : ""));
    }
  }
  std::ranges::sort(cables);
  return digest(join(cables, "\n"));
}

std::string Topology::summary() const {
  return fmt::format(
      "{}, {}, {}", counted(count_end_ports(NodeType::switch_node), "switch", "switches"),
      counted(count_end_ports(NodeType::adapter), "adapter port"), counted(count_links(), "link"));
}

}  // namespace ibccsweep
