#include "fabric/mad/subnet.hpp"

#include <infiniband/mad.h>

#include <map>

#include "support/error.hpp"
#include "support/value.hpp"

namespace ibccsweep {
namespace {

constexpr unsigned kPortDown = 1;
constexpr unsigned kPortActive = 4;
constexpr unsigned kIsSubnetManager = 1U << 1;
constexpr std::size_t kMostHops = 63;

/// The highest port number that `end` answers for.
unsigned last_port(const EndPort& end) { return end.is_switch() ? end.port_count : end.ref.port; }

/// Whether the PortInfo of port `number`, which `end` answers for, says what `subnet` does.
bool is_as_before(const Subnet& subnet, const EndPort& end, unsigned number, const Mad& info) {
  if (number == end.ref.port && (info.field(IB_PORT_LID_F) != raw(end.lid) ||
                                 claims_subnet_manager(info) != end.runs_subnet_manager)) {
    return false;
  }
  if (number == 0) return true;
  const unsigned state = info.field(IB_PORT_STATE_F);
  return subnet.node(end).ports[number].peer ? state >= kPortActive : state <= kPortDown;
}

class Explorer {
 public:
  explicit Explorer(const MadPort& port) : port_(port) {}

  Subnet run() && {
    for (std::vector<Step> ring{{}}; !ring.empty();) ring = describe(identify(ring));
    if (subnet_.ports.empty()) {
      throw Error(
          "{} does not answer subnet MADs; check that the base file has the fabric's m_key, or its "
          "m_key_per_port and m_key_protection_level",
          port_.local().name());
    }
    for (EndPort& end : subnet_.ports) {
      for (const unsigned number :
           end.is_switch() ? subnet_.cabled_ports(end) : std::vector<unsigned>()) {
        const PortRef peer = subnet_.node(end).ports[number].peer.value_or(end.ref);
        if (!subnet_.topology.nodes[peer.node].is_aggregation_node()) {
          end.linked_ports.push_back(number);
        }
      }
    }
    return std::move(subnet_);
  }

 private:
  /// A cable to follow.
  struct Step {
    DirectedPath path;
    std::optional<PortRef> from;
  };

  /// Returns the GUID that OpenSM last saw at the step's end, to choose the M_Key; 0 if unknown.
  [[nodiscard]] Guid expected_at(const Step& step) const {
    if (!step.from) return port_.local().guid;
    const auto [index, number] = *step.from;
    const Node& node = subnet_.topology.nodes[index];
    const CableEnd near{node.ports[node.is_switch() ? 0 : number].guid, number};
    return find_in(port_.keys().neighbors, near).value_or(Guid{});
  }

  /// Asks who is at the end of each step. Returns the indices of the end ports that are new.
  std::vector<std::size_t> identify(const std::vector<Step>& ring) {
    std::vector<Request> requests;
    for (const Step& step : ring) {
      requests.push_back(port_.get(step.path, expected_at(step), attribute::kNodeInfo));
    }

    std::vector<std::size_t> fresh;
    const auto replies = port_.exchange(requests);
    for (std::size_t i = 0; i < ring.size(); ++i) {
      if (!replies[i].ok()) {
        if (const auto from = ring[i].from) note_unanswered(*from);
        continue;
      }
      const Mad& info = replies[i].mad;
      const PortRef entry{node_for(info), info.field(IB_NODE_LOCAL_PORT_F)};
      const Node& node = subnet_.topology.nodes[entry.node];
      if (entry.port >= node.ports.size()) continue;
      if (const auto from = ring[i].from) {
        subnet_.topology.connect(*from, entry, subnet_.topology.port(*from).rate);
      }

      const PortRef addressed{entry.node, node.is_switch() ? 0 : entry.port};
      Guid& guid = subnet_.topology.port(addressed).guid;
      if (guid != Guid{}) continue;
      guid = Guid{info.wide_field(IB_NODE_PORT_GUID_F)};
      fresh.push_back(subnet_.ports.size());
      subnet_.ports.push_back({.guid = guid,
                               .type = node.type,
                               .ref = addressed,
                               .path = ring[i].path,
                               .port_count = info.field(IB_NODE_NPORTS_F)});
    }
    return fresh;
  }

  void note_unanswered(PortRef port) {
    subnet_.unanswered.push_back(
        fmt::format("{} port {}", subnet_.topology.nodes[port.node].description, port.port));
  }

  std::size_t node_for(const Mad& info) {
    auto& nodes = subnet_.topology.nodes;
    const Guid guid{info.wide_field(IB_NODE_GUID_F)};
    const auto [known, is_new] = nodes_.emplace(guid, nodes.size());
    if (is_new) {
      nodes.push_back({.type = static_cast<NodeType>(info.field(IB_NODE_TYPE_F)),
                       .guid = guid,
                       .vendor = info.field(IB_NODE_VENDORID_F),
                       .device = info.field(IB_NODE_DEVID_F),
                       .ports = std::vector<Port>(info.field(IB_NODE_NPORTS_F) + 1)});
    }
    return known->second;
  }

  /// Reads the new ports' names and addresses. Returns the cables that lead on from them.
  std::vector<Step> describe(const std::vector<std::size_t>& fresh) {
    std::vector<Request> requests;
    for (const std::size_t index : fresh) {
      const EndPort& end = subnet_.ports[index];
      requests.push_back(port_.get(end.path, end.guid, attribute::kNodeDescription));
      for (unsigned number = end.ref.port; number <= last_port(end); ++number) {
        requests.push_back(port_.get(end.path, end.guid, attribute::kPortInfo, number));
      }
    }

    std::vector<Step> next;
    const auto replies = port_.exchange(requests);
    auto reply = replies.begin();
    for (const std::size_t index : fresh) {
      EndPort& end = subnet_.ports[index];
      take_description(end, *reply++);
      take_address(end, *reply);
      const Mad& capabilities = reply->mad;
      for (unsigned number = end.ref.port; number <= last_port(end); ++number, ++reply) {
        if (!reply->ok()) note_unanswered({end.ref.node, number});
        const unsigned state = reply->ok() ? reply->mad.field(IB_PORT_STATE_F) : kPortDown;
        if (number == 0 || state <= kPortDown) continue;
        if (state < kPortActive) subnet_.active = false;
        const PortRef exit{end.ref.node, number};
        subnet_.topology.port(exit).rate = active_rate(reply->mad, capabilities);
        if (subnet_.topology.port(exit).peer || end.path.size() >= kMostHops) continue;
        next.push_back({end.path, exit});
        next.back().path.push_back(static_cast<std::uint8_t>(number));
      }
    }
    return next;
  }

  void take_description(EndPort& end, const Reply& reply) {
    const auto text = std::span(reply.mad.bytes).subspan(Mad::kData, IB_SMP_DATA_SIZE);
    const std::string padded(text.begin(), text.end());
    end.description = printable(trim(std::string_view(padded).substr(0, padded.find('\0'))));
    subnet_.topology.nodes[end.ref.node].description = end.description;
  }

  void take_address(EndPort& end, const Reply& reply) {
    Port& port = subnet_.topology.port(end.ref);
    const auto reported = static_cast<Lid>(reply.mad.field(IB_PORT_LID_F));
    end.lid = port.lid = reported == kPermissiveLid ? Lid{} : reported;
    port.lmc = reply.mad.field(IB_PORT_LMC_F);
    end.runs_subnet_manager = claims_subnet_manager(reply.mad);
    if (end.lid == Lid{}) subnet_.active = false;
  }

  const MadPort& port_;
  Subnet subnet_;
  std::map<Guid, std::size_t> nodes_;
};

}  // namespace

std::string EndPort::name() const {
  return fmt::format("{} ({}, LID {})", description, format_guid(guid), raw(lid));
}

std::vector<unsigned> Subnet::cabled_ports(const EndPort& port) const {
  std::vector<unsigned> numbers;
  for (unsigned number = 1; number < node(port).ports.size(); ++number) {
    if (node(port).ports[number].peer && (port.is_switch() || number == port.ref.port)) {
      numbers.push_back(number);
    }
  }
  return numbers;
}

bool claims_subnet_manager(const Mad& port_info) {
  return (port_info.field(IB_PORT_CAPMASK_F) & kIsSubnetManager) != 0;
}

Subnet discover(const MadPort& port) { return Explorer(port).run(); }

bool is_unchanged(const MadPort& port, const Subnet& subnet) {
  if (!subnet.active || !subnet.unanswered.empty()) return false;
  std::vector<Request> requests;
  std::vector<const EndPort*> asked;
  for (const EndPort& end : subnet.ports) {
    for (unsigned number = end.ref.port; number <= last_port(end); ++number) {
      // One end of each cable is enough to ask: the adapter's, or between switches the lower one.
      const auto peer = subnet.node(end).ports[number].peer;
      const bool is_vouched_for =
          end.is_switch() && peer &&
          (!subnet.topology.nodes[peer->node].is_switch() || *peer < PortRef{end.ref.node, number});
      if (is_vouched_for) continue;
      requests.push_back(port.get(end.path, end.guid, attribute::kPortInfo, number));
      asked.push_back(&end);
    }
  }
  const auto replies = port.exchange(requests);
  for (std::size_t i = 0; i < replies.size(); ++i) {
    const unsigned number = requests[i].mad.modifier();
    if (!replies[i].ok() || !is_as_before(subnet, *asked[i], number, replies[i].mad)) return false;
  }
  return true;
}

}  // namespace ibccsweep
