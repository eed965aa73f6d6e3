#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cc/port_protocol.hpp"
#include "fabric/mad/mad_port.hpp"
#include "formats/mad.hpp"
#include "topology/routes.hpp"
#include "topology/topology.hpp"

namespace ibccsweep {

/// A port that has an address: a switch's port 0, or a cabled port of an adapter or router.
struct EndPort {
  Guid guid{};
  Lid lid{};
  NodeType type = NodeType::adapter;
  std::string description;
  PortRef ref;        ///< in the topology that it was discovered with
  DirectedPath path;  ///< from our own port
  bool runs_subnet_manager = false;
  unsigned port_count = 0;  ///< of its node, cabled or not
  /// For a switch, these are the cabled ports, except the one to its own aggregation node.
  std::vector<unsigned> linked_ports;

  [[nodiscard]] Device device() const { return {is_switch(), port_count, linked_ports}; }
  [[nodiscard]] Addressee address() const { return {guid, lid}; }
  [[nodiscard]] bool is_switch() const { return type == NodeType::switch_node; }
  /// `h3 mlx4_0 (0x0000000000100005, LID 5)`
  [[nodiscard]] std::string name() const;
};

struct Subnet {
  Topology topology;
  std::vector<EndPort> ports;  ///< our own first, then by distance
  /// Whether a subnet manager has given every port a LID and activated every link.
  bool active = true;
  /// These ports did not answer PortInfo, or have a link that is up to a node that does not answer.
  Strings unanswered;

  [[nodiscard]] const Node& node(const EndPort& port) const {
    return topology.nodes[port.ref.node];
  }
  /// The numbers of the cabled ports that `port` answers for: all of a switch's, or just itself.
  [[nodiscard]] std::vector<unsigned> cabled_ports(const EndPort& port) const;
};

/// Returns whether a PortInfo says that a subnet manager runs on the port.
bool claims_subnet_manager(const Mad& port_info);

/// Walks the subnet by directed routes, all nodes at one distance in each batch of MADs. It works
/// without a subnet manager, and changes nothing. (libibnetdisc would open a second umad port,
/// which takes the replies away from the first under ibsim.)
Subnet discover(const MadPort& port);

/// Whether `discover` would find the same ports, LIDs, links and subnet managers again. It takes
/// under a third of the MADs, and all in one batch.
bool is_unchanged(const MadPort& port, const Subnet& subnet);

/// Asks every switch for its forwarding table. Throws Error if one does not answer.
Routes read_routes(const MadPort& port, const Subnet& subnet);

/// Reads a link's rate from its port's PortInfo. Returns nothing for an unknown width or speed.
/// `capabilities` is the PortInfo that holds the port's capability masks: that of port 0 on a
/// switch, and the port's own elsewhere.
std::optional<LinkRate> active_rate(const Mad& port_info, const Mad& capabilities);

}  // namespace ibccsweep
