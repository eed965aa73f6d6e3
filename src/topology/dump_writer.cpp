#include <fmt/core.h>

#include <array>
#include <map>

#include "topology/dump.hpp"

namespace ibccsweep {
namespace {

struct Spelling {
  char letter;
  std::string_view guid_key;
  std::string_view heading;
};

const Spelling& spelling(const Node& node) {
  static constexpr auto kSpellings = std::to_array<Spelling>(
      {{'H', "caguid", "Ca"}, {'S', "switchguid", "Switch"}, {'R', "rtguid", "Rt"}});
  return kSpellings.at(raw(node.type) - 1);
}

/// ibsim reads no rate from the line of a router's port, but it does read these options. They are
/// PortInfo's masks of the enabled widths, speeds and extended speeds.
std::string router_rate_options(LinkRate rate) {
  static const std::map<unsigned, unsigned> widths{{1, 1}, {4, 2}, {8, 4}, {12, 8}, {2, 16}};
  // The masks are indexed by LaneSpeed. ibsim knows no speed above HDR.
  static constexpr std::array<unsigned, 9> kSpeedMasks{1, 3, 7, 7, 7, 7, 7, 7, 7};
  static constexpr std::array<unsigned, 9> kExtendedMasks{0, 0, 0, 0, 1, 3, 7, 7, 7};
  return fmt::format(" w={} s={} e={}", widths.at(rate.lanes), kSpeedMasks.at(raw(rate.speed)),
                     kExtendedMasks.at(raw(rate.speed)));
}

/// ibsim does not read a router's LIDs from its lines, so these commands set them.
std::string router_address_commands(const Node& router) {
  std::string text;
  for (unsigned number = 1; number < router.ports.size(); ++number) {
    if (const Port& port = router.ports[number]; port.lid != Lid{}) {
      text += fmt::format("do Baselid \"{}\"[{}] {} {}\n", dump_id(router), number, raw(port.lid),
                          port.lmc);
    }
  }
  return text;
}

std::string port_line(const Topology& topology, const Node& node, unsigned number, PortRef peer) {
  const Port& port = node.ports[number];
  const Node& far = topology.nodes[peer.node];
  const std::string guid = node.is_switch() ? "" : fmt::format("({:x})", raw(port.guid));
  const std::string address =
      node.is_switch() ? "" : fmt::format("lid {} lmc {} ", raw(port.lid), port.lmc);
  const LinkRate rate = port.rate.value_or(LinkRate{});
  // The far end's description is left out: ibsim takes any `=` in it for an option.
  return fmt::format("[{}]{}\t\"{}\"[{}]\t# {}\"\" lid {} {}{}\n", number, guid, dump_id(far),
                     peer.port, address, raw(far.ports[far.is_switch() ? 0 : peer.port].lid),
                     rate.text(), node.type == NodeType::router ? router_rate_options(rate) : "");
}

}  // namespace

std::string dump_id(const Node& node) {
  return fmt::format("{}-{:016x}", spelling(node).letter, raw(node.guid));
}

std::string write_dump(const Topology& topology) {
  std::string text;
  for (const Node& node : topology.nodes) {
    text +=
        fmt::format("vendid={:#x}\ndevid={:#x}\n{}={:#x}\n{}\t{} \"{}\"\t# \"{}\"", node.vendor,
                    node.device, spelling(node).guid_key, raw(node.guid), spelling(node).heading,
                    node.ports.size() - 1, dump_id(node), node.description);
    if (node.is_switch()) {
      text += fmt::format(" base port 0 lid {} lmc {}", raw(node.ports[0].lid), node.ports[0].lmc);
    }
    text += '\n';
    for (unsigned number = 1; number < node.ports.size(); ++number) {
      if (const auto peer = node.ports[number].peer) {
        text += port_line(topology, node, number, *peer);
      }
    }
    text += '\n';
    if (node.type == NodeType::router) text += router_address_commands(node);
  }
  return text;
}

}  // namespace ibccsweep
