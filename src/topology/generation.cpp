#include "topology/generation.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <set>

#include "support/pattern.hpp"
#include "support/text.hpp"

namespace ibccsweep {
namespace {

struct SwitchModel {
  unsigned first_device;
  unsigned last_device;
  const char* name;
  CcGeneration generation;
  LaneSpeed speed;
  const char* products;  ///< a pattern for the descriptions of such switches
};

constexpr std::array kNvidiaVendors{0x02c9U, 0x15b3U};  // its OUI, and its PCI id

// The newest comes first, since `Quantum` also matches `Quantum-2`.
constexpr auto kSwitchModels = std::to_array<SwitchModel>({
    {0xd2f4, 0xd2f4, "Quantum-3 (XDR)", CcGeneration::dcqcn, LaneSpeed::xdr,
     R"(\bQ3[24]\d\d|Quantum-?3\b)"},
    {0xd2f2, 0xd2f2, "Quantum-2 (NDR)", CcGeneration::dcqcn, LaneSpeed::ndr,
     R"(QM97\d\d|Quantum-?2\b)"},
    {0xd2f0, 0xd2f0, "Quantum (HDR)", CcGeneration::dcqcn, LaneSpeed::hdr,
     R"(QM87\d\d|CS85\d\d|Quantum Mellanox)"},
    {0xcf08, 0xcf08, "Switch-IB 2 (EDR)", CcGeneration::log_only, LaneSpeed::edr,
     R"(SB78\d\d|Switch-?IB[ -]?2\b)"},
    {0xcb20, 0xcb20, "Switch-IB (EDR)", CcGeneration::log_only, LaneSpeed::edr,
     R"(SB77\d\d|CS75\d\d|Switch-?IB\b)"},
    {0xc738, 0xc73b, "SwitchX (FDR)", CcGeneration::standard, LaneSpeed::fdr,
     R"(SX6\d\d\d|SwitchX)"},
    {0xbd36, 0xbd36, "InfiniScale IV (QDR)", CcGeneration::standard, LaneSpeed::qdr,
     R"(IS5\d\d\d|Infiniscale-IV)"},
});

struct Identification {
  CcGeneration generation = CcGeneration::unknown;
  std::string name;
};

std::optional<LaneSpeed> fastest_link_of(const Node& node) {
  std::optional<LaneSpeed> fastest;
  for (const Port& port : node.ports) {
    if (port.peer && port.rate) fastest = std::max(fastest, std::optional(port.rate->speed));
  }
  return fastest;
}

const SwitchModel* model_described_by(const Node& node) {
  static const auto patterns = [] {
    std::vector<Pattern> all;
    for (const SwitchModel& model : kSwitchModels) all.emplace_back(model.products);
    return all;
  }();
  // Only the model in `MF0;name:model/U1` is searched, because the admin chose the name.
  const std::string_view product = split(node.description, ':').back();
  for (std::size_t i = 0; i < patterns.size(); ++i) {
    if (patterns[i].search(product)) return &kSwitchModels.at(i);
  }
  return nullptr;
}

Identification identify_by_links(const Node& node, LaneSpeed fastest) {
  constexpr std::size_t kFewestPortsOfQuantum = 40;  // an EDR switch has 36, and one for SHARP
  if (fastest >= LaneSpeed::hdr) return {CcGeneration::dcqcn, "Quantum or later, by their links"};
  // A generated or simulated switch has no vendor in its GUID, so its links say nothing of it.
  if (node.device != 0 || raw(node.guid) >> 40 == 0) return {};
  if (fastest < LaneSpeed::edr) return {CcGeneration::standard, "FDR or older, by their links"};
  return node.ports.size() > kFewestPortsOfQuantum
             ? Identification{CcGeneration::dcqcn, "Quantum or later, by their number of ports"}
             : Identification{CcGeneration::log_only, "Switch-IB (EDR), by their links"};
}

Identification identify(const Node& node) {
  const auto* model = std::ranges::find_if(kSwitchModels, [&](const SwitchModel& each) {
    return node.device >= each.first_device && node.device <= each.last_device;
  });
  if (model != kSwitchModels.end() && contains(kNvidiaVendors, node.vendor)) {
    return {model->generation, model->name};
  }
  const auto fastest = fastest_link_of(node);
  if (const SwitchModel* described = model_described_by(node);
      described != nullptr && fastest <= described->speed) {
    return {described->generation, fmt::format("{}, by their descriptions", described->name)};
  }
  Identification found = fastest ? identify_by_links(node, *fastest) : Identification();
  if (found.name.empty()) {
    found.name = fmt::format("vendor {:#x}, device {:#x}", node.vendor, node.device);
  }
  return found;
}

}  // namespace

CcGeneration generation_of(const Node& node) { return identify(node).generation; }

double bytes_per_wait_tick(const Topology& topology, PortRef port) {
  constexpr unsigned kSwitchX = 0xc738;
  constexpr unsigned kQuantum = 0xd2f0;
  const Port& end = topology.port(port);
  const Node& node =
      topology
          .nodes[topology.nodes[port.node].is_switch() ? port.node : end.peer.value_or(port).node];
  const unsigned lanes = end.rate.value_or(LinkRate()).lanes;
  if (std::ranges::count(kNvidiaVendors, node.vendor) == 0 || node.device < kSwitchX) return lanes;
  return node.device >= kQuantum ? 8 : 32 * lanes;
}

std::map<CcGeneration, std::map<std::string, std::size_t>> switch_generations(
    const Topology& topology) {
  std::map<CcGeneration, std::map<std::string, std::size_t>> found;
  for (const Node& node : topology.nodes) {
    if (!node.is_switch()) continue;
    const auto [generation, name] = identify(node);
    ++found[generation][name];
  }
  return found;
}

std::vector<std::size_t> switches_that_cannot_mark(const Topology& topology,
                                                   CcGeneration generation) {
  std::vector<std::size_t> found;
  for (std::size_t node = 0; node < topology.nodes.size(); ++node) {
    if (!topology.nodes[node].is_switch()) continue;
    const CcGeneration own = generation_of(topology.nodes[node]);
    if (own == CcGeneration::log_only ||
        (own == CcGeneration::standard && generation == CcGeneration::dcqcn)) {
      found.push_back(node);
    }
  }
  return found;
}

std::string describe_unmarking_switches(const Topology& topology,
                                        const std::vector<std::size_t>& switches) {
  constexpr std::size_t kMostNamed = 6;
  Strings names;
  std::set<std::string> models;
  for (const std::size_t node : switches) {
    names.push_back(printable(topology.nodes[node].description));
    models.insert(identify(topology.nodes[node]).name);
  }
  return fmt::format(
      "{} cannot mark packets for this CC, so the model assumes no marks from there: {}. According "
      "to NVIDIA's firmware notes, EDR switches only log congestion, and older ones lack DCQCN. "
      "These switches are {}.",
      counted(switches.size(), "switch", "switches"), join_some(names, kMostNamed),
      join(models, "; "));
}

bool is_further_plane(const Topology& topology, PortRef port) {
  const Node& node = topology.nodes[port.node];
  const Port& own = topology.port(port);
  if (node.type != NodeType::adapter || own.rate.value_or(LinkRate()).speed != LaneSpeed::xdr) {
    return false;
  }
  // The planes of a port share its address. No real port has one lane, so that is a plane too.
  return std::any_of(node.ports.begin(), node.ports.begin() + port.port, [&](const Port& earlier) {
    return earlier.peer && (earlier.guid == own.guid ||
                            (own.lid != Lid{} && earlier.lid == own.lid) || own.rate->lanes == 1);
  });
}

std::optional<std::string> describe_planes(const Topology& topology) {
  std::map<std::size_t, unsigned> further;
  for (const PortRef port : topology.end_ports()) {
    if (!is_further_plane(topology, port)) continue;
    ++further[port.node];
  }
  if (further.empty()) return std::nullopt;
  const unsigned planes = 1 + further.begin()->second;
  return fmt::format(
      "Each XDR port is {0} planes with switches of their own. Only one plane is modelled, so a "
      "whole port carries {0} times the rates that are shown.",
      planes);
}

}  // namespace ibccsweep
