#include <map>

#include "support/error.hpp"
#include "support/number.hpp"
#include "support/pattern.hpp"
#include "support/text.hpp"
#include "topology/dump.hpp"
#include "topology/dump_fields.hpp"

namespace ibccsweep {
namespace {

using dump::guid_from;
using dump::lid_from;
using dump::port_number;
using dump::type_from;

/// Collects nodes and cable ends in any order, and joins them at the end.
class DumpReader {
 public:
  Topology read(const Source& source) {
    for (const std::string_view line : source->lines()) {
      here_ = {source, here_.line + 1};
      located(here_, [&] { read_line(dump::plain_line(line)); });
    }
    for (const Cable& cable : cables_) located(cable.where, [&] { connect(cable); });
    return std::move(topology_);
  }

 private:
  struct Cable {
    PortRef near;
    std::string far_id;
    unsigned far_port = 0;
    std::optional<LinkRate> rate;
    Location where;
  };

  /// Lines of no known shape are headings, prompts, progress messages and warnings. A terminal's
  /// log may have lost its tabs, so no blank is required where ibnetdiscover prints a tab.
  void read_line(std::string_view line) {
    static const Pattern identity(R"((?i)^(vendid|devid)=0x([0-9a-f]{1,6})\b)");
    static const Pattern heading(R"((?i)^(switch|ca|hca|rt)\s*\d+\s*")");
    static const Pattern prompt(R"(^\[[^\]"]*@)");
    static const Pattern listing(R"(^(SW|CA|RT)\s+\d)");
    if (line.starts_with('[') && !prompt.search(line)) {
      read_port(line);
    } else if (heading.search(line)) {
      read_heading(line);
    } else if (listing.search(line)) {
      read_listed_port(line);
    } else if (const auto found = identity.search(line)) {
      (lower(found->at(1)) == "vendid" ? vendor_ : device_) =
          static_cast<unsigned>(to_unsigned(found->at(2), 16).value_or(0));
    }
  }

  void read_heading(std::string_view line) {
    static const Pattern heading(
        R"re(^([A-Za-z]+)\s*(\d+)\s*"([^"]+)"\s*(?:#\s*(?:"(.*)")?(?:.*\blid +(\d+) +lmc +(\d+))?)?)re");
    static const Pattern guid_in_id(R"(^\w-([0-9a-fA-F]{16})$)");
    const auto found = heading.search(line);
    if (!found) throw InputError("the line that describes this node is cut off");
    const std::string id(found->at(3));
    if (ids_.contains(id)) throw InputError("node {} is described twice", id);

    // Topologies written by hand for ibsim have free names and no GUIDs.
    const auto hex = guid_in_id.search(id);
    const Guid guid = hex ? guid_from(hex->at(1)) : Guid{(ids_.size() + 1) << 8};
    Node& node = add_node(id, type_from(found->at(1)), guid);
    node.description = found->at(4).empty() ? id : std::string(found->at(4));
    node.ports.resize(port_number(found->at(2)) + 1);
    if (node.is_switch() && !found->at(5).empty()) {
      set_address(node.ports[0], found->at(5), found->at(6));
    }
  }

  void read_port(std::string_view line) {
    static const Pattern port_line(
        R"re(^\[(\d+)\](?:\[ext +\d+\])?\s*(?:\(([0-9a-fA-F]+)\))?\s*"([^"]+)"\s*\[(\d+)\])re"
        R"re([^#]*(?:#\s*(?:lid +(\d+) +lmc +(\d+))?(?:.*\slid +\d+\s+(\d+[xX]\w+))?)?)re");
    const auto found = port_line.search(line);
    if (!found) throw InputError("expected a port such as [1] \"S-0002c90200419cb8\"[5]");
    if (topology_.nodes.empty()) throw InputError("this port comes before any node's line");

    Node& node = topology_.nodes.back();
    const unsigned number = port_number(found->at(1));
    if (number == 0 || number >= node.ports.size()) {
      throw InputError("{} has no port {}", node.description, number);
    }
    if (!node.is_switch()) {
      Port& port = node.ports[number];
      port.guid = found->at(2).empty() ? Guid{raw(node.guid) + number} : guid_from(found->at(2));
      if (!found->at(5).empty()) set_address(port, found->at(5), found->at(6));
    }
    cables_.push_back({{topology_.nodes.size() - 1, number},
                       std::string(found->at(3)),
                       port_number(found->at(4)),
                       LinkRate::recognise(found->at(7)),
                       here_});
  }

  /// The `-p` layout knows port GUIDs only, so each adapter port becomes a node.
  void read_listed_port(std::string_view line) {
    static const Pattern listed(
        R"(^(\w+)\s+(\d+)\s+(\d+)\s+(0x[0-9a-fA-F]+)\s+(\S+)\s+(\S+)\s+)"
        R"((?:-\s+(\w+)\s+(\d+)\s+(\d+)\s+(0x[0-9a-fA-F]+)\s+\(\s*'(.*)'\s+-\s+'(.*)'\s*\)|'(.*)'))");
    const auto found = listed.search(line);
    if (!found) throw InputError("this line of an ibnetdiscover -p listing is cut off or altered");
    const auto& group = *found;
    const bool cabled = !group[7].empty();
    const PortRef near = listed_port(&group[1], cabled ? group[11] : group[13]);
    if (!cabled) return;
    const PortRef far = listed_port(&group[7], group[12]);
    cables_.push_back({near, lower(group[10]), far.port,
                       LinkRate::recognise(fmt::format("{}{}", group[5], group[6])), here_});
  }

  /// `fields` are type, LID, port number and GUID.
  PortRef listed_port(const std::string_view* fields, std::string_view description) {
    const std::string id = lower(fields[3]);
    if (!ids_.contains(id)) {
      add_node(id, type_from(fields[0]), guid_from(id)).description = description;
    }

    const PortRef ref{ids_.at(id), port_number(fields[2])};
    Node& node = topology_.nodes[ref.node];
    if (ref.port == 0) throw InputError("this line lists port 0, which takes no cable");
    if (ref.port >= node.ports.size()) node.ports.resize(ref.port + 1);
    Port& addressed = node.ports[node.is_switch() ? 0 : ref.port];
    addressed.guid = node.guid;
    addressed.lid = lid_from(fields[1]);
    return ref;
  }

  Node& add_node(const std::string& id, NodeType type, Guid guid) {
    ids_.emplace(id, topology_.nodes.size());
    Node& node = topology_.nodes.emplace_back(
        Node{.type = type, .guid = guid, .vendor = vendor_, .device = device_});
    if (const auto [first, is_new] = owners_.emplace(dump_id(node), id); !is_new) {
      throw InputError("nodes {} and {} both have the GUID {}", first->second, id,
                       format_guid(guid));
    }
    if (node.is_switch()) node.ports[0].guid = guid;
    return node;
  }

  static void set_address(Port& port, std::string_view lid, std::string_view lmc) {
    port.lid = lid_from(lid);
    port.lmc = dump::lmc_from(lmc);
  }

  void connect(const Cable& cable) {
    const auto id = ids_.find(cable.far_id);
    if (id == ids_.end()) {
      throw InputError(
          "this cable leads to {}, which the dump does not describe; is the dump cut off?",
          cable.far_id);
    }
    const PortRef far{id->second, cable.far_port};
    Node& node = topology_.nodes[far.node];
    if (far.port == 0 || far.port >= node.ports.size() || far == cable.near) {
      throw InputError(
          "this cable cannot end at port {} of {}, because that port does not exist, takes no "
          "cable, or is where the cable starts",
          far.port, node.description);
    }
    Port& other = node.ports[far.port];
    if (!node.is_switch() && other.guid == Guid{}) other.guid = Guid{raw(node.guid) + far.port};
    dump::add_cable(topology_, cable.near, far, cable.rate);
  }

  Topology topology_;
  std::map<std::string, std::size_t> ids_;
  std::map<std::string, std::string>
      owners_;  ///< from the id that we would write to the dump's own
  std::vector<Cable> cables_;
  Location here_;
  unsigned vendor_ = 0;
  unsigned device_ = 0;
};

}  // namespace

Topology read_dump(const Source& source) {
  Topology topology = is_link_info(*source) ? read_link_info(source) : DumpReader().read(source);
  if (topology.count_links() == 0) {
    throw InputError(
        Location{source},
        "the file lists no links; it must be the output of ibnetdiscover or iblinkinfo");
  }
  return topology;
}

}  // namespace ibccsweep
