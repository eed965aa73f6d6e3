#include <algorithm>
#include <set>

#include "fabric/emulator/ibsim_files.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace ibccsweep {
namespace {

constexpr std::size_t kLongestDescription = 63;

/// Hands out GUIDs so that no two nodes, and no two ports, share one.
class GuidPool {
 public:
  void place(Node& node) {
    std::uint64_t base = raw(node.guid);
    for (std::size_t number = node.ports.size(); !node.is_switch() && number-- > 1;) {
      if (node.ports[number].peer) base = raw(node.ports[number].guid) - number;
    }
    while (!is_free(node, base)) base = spare_ += 0x100;

    nodes_.insert(base);
    node.guid = Guid{base};
    for (std::size_t number = 0; number < node.ports.size(); ++number) {
      if (!has_guid(node, number)) continue;
      node.ports[number].guid = Guid{base + number};
      ports_.insert(base + number);
    }
  }

 private:
  static bool has_guid(const Node& node, std::size_t number) {
    return node.is_switch() ? number == 0 : node.ports[number].peer.has_value();
  }

  [[nodiscard]] bool is_free(const Node& node, std::uint64_t base) const {
    for (std::size_t number = 0; number < node.ports.size(); ++number) {
      if (has_guid(node, number) && ports_.contains(base + number)) return false;
    }
    return base != 0 && !nodes_.contains(base);
  }

  std::set<std::uint64_t> nodes_;
  std::set<std::uint64_t> ports_;
  std::uint64_t spare_ = 0x0200'0000'0000'0000;  // locally administered
};

}  // namespace

Topology for_simulator(Topology topology) {
  GuidPool pool;
  for (const bool switches : {true, false}) {
    for (Node& node : topology.nodes) {
      if (node.is_switch() == switches) pool.place(node);
    }
  }
  for (Node& node : topology.nodes) {
    node.description = replace_all(node.description, "\"", "'").substr(0, kLongestDescription);
    for (Port& port : node.ports) {
      if (port.rate) port.rate->speed = std::min(port.rate->speed, LaneSpeed::hdr);
    }
  }
  return topology;
}

const Node& first_adapter(const Topology& topology) {
  const auto found = std::ranges::find_if(topology.nodes, [](const Node& node) {
    return node.type == NodeType::adapter && !node.is_aggregation_node() && node.ports.size() > 1 &&
           node.ports[1].peer;
  });
  if (found == topology.nodes.end()) {
    throw InputError(
        "the topology has no adapter with a cable on port 1, where ibsim attaches programs");
  }
  return *found;
}

}  // namespace ibccsweep
