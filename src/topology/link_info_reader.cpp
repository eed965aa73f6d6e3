#include <map>

#include "support/error.hpp"
#include "support/number.hpp"
#include "support/pattern.hpp"
#include "support/text.hpp"
#include "support/value.hpp"
#include "topology/dump.hpp"
#include "topology/dump_fields.hpp"

namespace ibccsweep {
namespace {

bool draws_link(std::string_view line) { return line.find("==(") != std::string_view::npos; }

/// Reads text such as ` 4X 25.78125 Gbps Active/ LinkUp`, which has one lane's signalling rate.
std::optional<LinkRate> drawn_rate(std::string_view link) {
  static const Pattern rate(R"(^ *(\d+)X +([\d.]+) +Gbps( +\(FDR10\))?)");
  static const std::map<std::string_view, std::string_view> speeds{
      {"2.5", "SDR"},      {"5.0", "DDR"},    {"10.0", "QDR"},   {"14.0625", "FDR"},
      {"25.78125", "EDR"}, {"53.125", "HDR"}, {"106.25", "NDR"}, {"212.5", "XDR"}};
  const auto found = rate.search(link);
  if (!found) return std::nullopt;
  const auto speed = found->at(3).empty() ? find_in(speeds, found->at(2)).value_or("") : "FDR10";
  return LinkRate::recognise(fmt::format("{}x{}", found->at(1), speed));
}

/// A LinkEnd identifies a port by the fields that the line of its peer shows for it.
struct LinkEnd {
  Guid guid{};  ///< only with -l
  Lid lid{};
  std::string port;  ///< its number, or a label of ibdiagnet's such as B24D0F0/1/1
  std::string description;

  auto operator<=>(const LinkEnd&) const = default;
};

/// `fields` are the LID and the port's number or label.
LinkEnd link_end(std::string_view guid, const std::string_view* fields,
                 std::string_view description) {
  return {guid.empty() ? Guid{} : dump::guid_from(guid), dump::lid_from(fields[0]),
          std::string(fields[1]), join(words(description), " ")};
}

/// Whether the far end of a cable, which has no lines of its own, shows that it is a switch.
bool looks_like_switch(const LinkEnd& end) {
  constexpr unsigned kMostAdapterPorts = 2;
  static const Pattern adapter(
      R"((?i) (?:mlx|hca|hfi|qib|mthca|ib[ops])|connectx|aggregation node)");
  static const Pattern a_switch(
      R"((?i)^MF0;|switch|quantum|infiniscale|spine|leaf|core|edge|(?:\b|ib)sw(?:\b|[\d_]))");
  return !adapter.search(end.description) &&
         (a_switch.search(end.description) || to_unsigned(end.port) > kMostAdapterPorts);
}

/// Collects the ports, and then pairs those whose lines name each other.
class LinkInfoReader {
 public:
  Topology read(const Source& source) {
    for (const std::string_view line : source->lines()) {
      here_ = {source, here_.line + 1};
      located(here_, [&] { read_line(dump::plain_line(line)); });
    }
    if (std::ranges::all_of(topology_.nodes, &Node::is_switch)) add_unlisted_adapters();
    for (const Link& link : links_) located(link.where, [&] { connect(link); });
    return std::move(topology_);
  }

 private:
  struct Link {
    PortRef port;
    LinkEnd near;
    LinkEnd far;
    std::optional<LinkRate> rate;
    Location where;
  };

  /// Lines of no known shape are prompts and warnings.
  void read_line(std::string_view line) {
    static const Pattern heading(R"(^(?:(Switch):? +(0x[0-9a-fA-F]+)|(CA|Router):) *(.*):$)");
    if (draws_link(line)) {
      read_port(line);
    } else if (const auto found = heading.search(line)) {
      const auto& group = *found;
      add_node(dump::type_from(group[1].empty() ? group[3] : group[1]), group[4]);
      if (!group[2].empty()) make_switch(dump::guid_from(group[2]));
    }
  }

  void read_port(std::string_view line) {
    static const Pattern port_line(
        R"re(^(?:(0x[0-9a-fA-F]+) +(?:(".*") +)?)?(\d+) +([\w/]+)\[[ \d]*\] *==\((.*?)==> *)re"
        R"re((?:(?:(0x[0-9a-fA-F]+) +)?(\d+) +([\w/]+)\[[ \d]*\] +"(.*)"|\[ *\] +""|"Port not available"))re");
    const auto found = port_line.search(line);
    if (!found) throw InputError("this line of iblinkinfo's output is cut off or altered");
    const auto& group = *found;
    const bool stands_alone = !group[2].empty();  // as with -l, which prints no headings
    if (stands_alone) {
      enter_node(dump::guid_from(group[1]), group[2].substr(1, group[2].size() - 2));
    } else if (topology_.nodes.empty() || topology_.nodes.back().is_switch() != group[1].empty()) {
      throw InputError("this port lacks the line that names its node, such as CA: n1 mlx5_0:");
    }

    const LinkEnd near =
        link_end(stands_alone ? group[1] : "", &group[3], topology_.nodes.back().description);
    const PortRef port = add_port(near, group[1].empty() ? Guid{} : dump::guid_from(group[1]));
    if (group[7].empty()) return;
    const Link& link = links_.emplace_back(
        Link{port, near, link_end(group[6], &group[7], group[9]), drawn_rate(group[5]), here_});
    ports_.emplace(std::pair(link.near, link.far), port);
  }

  void add_node(NodeType type, std::string_view description) {
    topology_.nodes.push_back({.type = type, .description = std::string(trim(description))});
  }

  void make_switch(Guid guid) {
    Node& node = topology_.nodes.back();
    node.type = NodeType::switch_node;
    for (Port& port : node.ports) port = {};
    node.guid = node.ports[0].guid = guid;
  }

  /// With -l there are no headings, so a GUID that repeats on the next line shows a switch.
  void enter_node(Guid guid, std::string_view description) {
    const auto known = find_in(nodes_by_guid_, guid);
    if (known && *known + 1 == topology_.nodes.size()) return make_switch(guid);
    if (known) {
      throw InputError("{} is listed in two places; was the output joined or sorted?",
                       format_guid(guid));
    }
    nodes_by_guid_.emplace(guid, topology_.nodes.size());
    add_node(NodeType::adapter, description);
  }

  /// Adds a port to the last node. `guid` is 0 for a port of a switch. A label does not tell a
  /// port's number, so a labelled port gets the number after that of the port above it.
  PortRef add_port(const LinkEnd& end, Guid guid) {
    Node& node = topology_.nodes.back();
    const bool has_number = end.port.find_first_not_of("0123456789") == std::string::npos;
    const unsigned number =
        dump::port_number(has_number ? end.port : std::to_string(node.ports.size()));
    if (number == 0) throw InputError("this line lists port 0, which takes no cable");
    if (number >= node.ports.size()) node.ports.resize(number + 1);
    Port& addressed = node.ports[node.is_switch() ? 0 : number];
    addressed.lid = end.lid;
    if (!node.is_switch()) addressed.guid = guid;
    if (node.guid == Guid{}) node.guid = addressed.guid;
    const auto [first, is_new] = lines_.emplace(std::pair(addressed.guid, end.port), here_.line);
    if (!is_new) throw InputError("this port is also on line {}", first->second);
    return {topology_.nodes.size() - 1, number};
  }

  /// With `--switches-only -l`, an adapter appears only as the far end of its one cable. A far end
  /// that may be a switch is left out, so that `connect` refuses a listing that lacks a switch.
  void add_unlisted_adapters() {
    std::map<Guid, int> cables;
    for (const Link& link : links_) ++cables[link.far.guid];
    for (const Link& link : links_) {
      const Guid guid = link.far.guid;
      if (guid == Guid{} || nodes_by_guid_.contains(guid) || cables[guid] > 1 ||
          looks_like_switch(link.far)) {
        continue;
      }
      add_node(NodeType::adapter, link.far.description);
      const PortRef port = located(link.where, [&] { return add_port(link.far, guid); });
      ports_.emplace(std::pair(link.far, link.near), port);
    }
  }

  void connect(const Link& link) {
    const auto [first, last] = ports_.equal_range({link.far, link.near});
    const std::string far =
        fmt::format("port {} of \"{}\"", link.far.port, printable(link.far.description));
    if (first != last && std::next(first) != last) {
      throw InputError(
          "this cable leads to {}, but several nodes have that name and LID; use iblinkinfo -l or "
          "ibnetdiscover",
          far);
    }
    if (first == last || first->second == link.port) {
      throw InputError(
          "this cable leads to {}, and no line leads back, so the output is cut off or covers only "
          "a part of the fabric. Use ibnetdiscover, or iblinkinfo without --switches-only{}",
          far, link.far.guid == Guid{} ? " or with -l" : "");
    }
    dump::add_cable(topology_, link.port, first->second, link.rate);
  }

  Topology topology_;
  std::vector<Link> links_;
  std::multimap<std::pair<LinkEnd, LinkEnd>, PortRef> ports_;  ///< by their near and far end
  std::map<std::pair<Guid, std::string>, int> lines_;  ///< by port GUID, and number or label
  std::map<Guid, std::size_t> nodes_by_guid_;
  Location here_;
};

}  // namespace

bool is_link_info(const SourceFile& source) {
  static const Pattern link(R"(==\(.*\)==>)");
  return link.search(source.text()).has_value();
}

Topology read_link_info(const Source& source) { return LinkInfoReader().read(source); }

}  // namespace ibccsweep
