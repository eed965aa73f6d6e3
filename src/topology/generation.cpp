#include "topology/generation.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace ibccsweep {
namespace {

struct SwitchModel {
  unsigned first_device;
  unsigned last_device;
  const char* name;
  CcGeneration generation;
};

constexpr std::array kNvidiaVendors{0x02c9U, 0x15b3U};  // its OUI, and its PCI id

constexpr auto kSwitchModels = std::to_array<SwitchModel>({
    {0xbd36, 0xbd36, "InfiniScale IV (QDR)", CcGeneration::standard},
    {0xc738, 0xc73b, "SwitchX (FDR)", CcGeneration::standard},
    {0xcb20, 0xcb20, "Switch-IB (EDR)", CcGeneration::log_only},
    {0xcf08, 0xcf08, "Switch-IB 2 (EDR)", CcGeneration::log_only},
    {0xd2f0, 0xd2f0, "Quantum (HDR)", CcGeneration::dcqcn},
    {0xd2f2, 0xd2f2, "Quantum-2 (NDR)", CcGeneration::dcqcn},
});

}  // namespace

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
    const auto* model = std::ranges::find_if(kSwitchModels, [&](const SwitchModel& each) {
      return node.device >= each.first_device && node.device <= each.last_device;
    });
    if (model != kSwitchModels.end() && std::ranges::count(kNvidiaVendors, node.vendor) > 0) {
      ++found[model->generation][model->name];
    } else {
      ++found[CcGeneration::unknown]
             [fmt::format("vendor {:#x}, device {:#x}", node.vendor, node.device)];
    }
  }
  return found;
}

}  // namespace ibccsweep
