#include "topology/fat_tree.hpp"

#include "support/error.hpp"
#include "support/text.hpp"

namespace ibccsweep {
namespace {

constexpr std::uint64_t kFirstHostGuid = 0x100000;
constexpr std::uint64_t kFirstSwitchGuid = 0x200000;

void add_nodes(Topology& tree, std::size_t hosts, std::size_t switches, unsigned radix) {
  for (std::size_t i = 0; i < hosts; ++i) {
    const std::uint64_t guid = kFirstHostGuid + (2 * i);
    tree.nodes.push_back({.guid = Guid{guid},
                          .description = fmt::format("h{} mlx5_0", i + 1),
                          .ports = {{}, {Guid{guid + 1}, static_cast<Lid>(i + 1)}}});
  }
  for (std::size_t i = 0; i < switches; ++i) {
    Node node{NodeType::switch_node, Guid{kFirstSwitchGuid + i}, fmt::format("s{}", i + 1)};
    node.ports.resize(radix + 1);
    node.ports[0] = {node.guid, static_cast<Lid>(hosts + i + 1)};
    tree.nodes.push_back(std::move(node));
  }
}

}  // namespace

Topology build_fat_tree(const FatTree& shape) {
  if (shape.radix < 2 || shape.radix > Node::kMaxPorts || shape.radix % 2 != 0) {
    throw InputError("a fat tree's radix must be an even number from 2 to 254, not {}",
                     shape.radix);
  }
  if (shape.levels < 1 || shape.levels > 3) {
    throw InputError("a fat tree must have 1 to 3 levels, not {}", shape.levels);
  }
  const std::size_t half = shape.radix / 2;
  std::size_t top = 1;  // switches in the top level; each level below has twice as many
  for (unsigned level = 1; level < shape.levels; ++level) top *= half;
  const std::size_t hosts = top * shape.radix;
  const std::size_t switches = top * ((2 * shape.levels) - 1);
  if (hosts + switches > kHighestLid) {
    throw InputError("this fat tree needs {} LIDs, but a subnet has only {}",
                     grouped(hosts + switches), grouped(kHighestLid));
  }

  Topology tree;
  add_nodes(tree, hosts, switches, shape.radix);
  const auto at = [&](unsigned level, std::size_t index, std::size_t port) {
    return PortRef{hosts + (2 * top * level) + index, static_cast<unsigned>(port + 1)};
  };

  const std::size_t per_leaf = shape.levels == 1 ? shape.radix : half;
  for (std::size_t host = 0; host < hosts; ++host) {
    tree.connect({host, 1}, at(0, host / per_leaf, host % per_leaf), shape.rate);
  }
  // Read a switch's index as digits in base `half`. Going up from level n rewrites digit n to the
  // number of the uplink, and arrives at the port that the old digit names.
  std::size_t weight = 1;
  for (unsigned level = 0; level + 1 < shape.levels; ++level, weight *= half) {
    const std::size_t base = level + 2 == shape.levels ? shape.radix : half;
    for (std::size_t index = 0; index < 2 * top; ++index) {
      const std::size_t digit = index / weight % base;
      for (std::size_t up = 0; up < half; ++up) {
        const std::size_t parent = index - (digit * weight) + (up * weight);
        tree.connect(at(level, index, half + up), at(level + 1, parent, digit), shape.rate);
      }
    }
  }
  return tree;
}

}  // namespace ibccsweep
