#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "topology/link_rate.hpp"

namespace ibccsweep {

/// Unicast LIDs run from 1 to this.
inline constexpr unsigned kHighestLid = 0xbfff;

/// The permanent id of a node or port.
enum class Guid : std::uint64_t {};
/// A port's address, which a subnet manager may change. 0 is unassigned.
enum class Lid : std::uint16_t {};

template <typename Id>
constexpr auto raw(Id id) {
  return static_cast<std::underlying_type_t<Id>>(id);
}

/// The LID in a directed-route MAD. A port may also report it until a subnet manager gives it one.
inline constexpr Lid kPermissiveLid{0xffff};

/// `0x` and 16 digits.
std::string format_guid(Guid guid);

/// The values are those of NodeInfo.
enum class NodeType : std::uint8_t { adapter = 1, switch_node = 2, router = 3 };

struct PortRef {
  std::size_t node = 0;
  unsigned port = 0;

  auto operator<=>(const PortRef&) const = default;
};

struct Port {
  Guid guid{};  ///< on a switch, only port 0 has a GUID and a LID
  Lid lid{};
  unsigned lmc = 0;
  std::optional<PortRef> peer;
  std::optional<LinkRate> rate;
};

struct Node {
  static constexpr unsigned kMaxPorts = 254;

  NodeType type = NodeType::adapter;
  Guid guid{};
  std::string description;
  unsigned vendor = 0;
  unsigned device = 0;
  std::vector<Port> ports{1};  ///< by port number; only a switch uses 0

  [[nodiscard]] bool is_switch() const { return type == NodeType::switch_node; }
  /// A switch's built-in SHARP engine, which shows up as an adapter.
  [[nodiscard]] bool is_aggregation_node() const;
  /// The first word of the description, which for an adapter is its host's name.
  [[nodiscard]] std::string_view host() const;
  /// Whether `name` is its description, its host, a switch's name within `MF0;name:model`, or the
  /// GUID of one of its ports.
  [[nodiscard]] bool is_called(std::string_view name) const;
};

struct Topology {
  std::vector<Node> nodes;

  Port& port(PortRef ref) { return nodes.at(ref.node).ports.at(ref.port); }
  [[nodiscard]] const Port& port(PortRef ref) const {
    return nodes.at(ref.node).ports.at(ref.port);
  }

  /// Records a cable at both of its ends.
  void connect(PortRef a, PortRef b, std::optional<LinkRate> rate);

  /// The ports that have an address: port 0 of each switch, and the others' cabled ports.
  [[nodiscard]] std::vector<PortRef> end_ports() const;
  [[nodiscard]] std::size_t count_end_ports(NodeType type) const;
  [[nodiscard]] std::size_t count_links() const;

  /// Returns the commonest rate of the cables, or 4xSDR if none has a rate.
  [[nodiscard]] LinkRate usual_rate() const;

  /// Returns the node's description, followed by its GUID if the description is not unique.
  [[nodiscard]] std::string label(std::size_t node) const;
  /// The nodes called `name`. Throws InputError if there are none.
  [[nodiscard]] std::vector<std::size_t> find(std::string_view name) const;

  /// Hashes the port GUIDs, cables and rates, but not LIDs, descriptions or the order of nodes.
  [[nodiscard]] std::string hash() const;
  /// `2 switches, 7 adapter ports, 8 links`
  [[nodiscard]] std::string summary() const;
};

}  // namespace ibccsweep
