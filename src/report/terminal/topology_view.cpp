#include "report/terminal/topology_view.hpp"

#include <fmt/core.h>

#include "report/table.hpp"

namespace ibccsweep {

std::map<std::string, std::size_t> count_rates(const Topology& topology) {
  std::map<std::string, std::size_t> links;
  for (const Node& node : topology.nodes) {
    for (const Port& port : node.ports) {
      if (port.peer) ++links[port.rate ? port.rate->text() : "unknown"];
    }
  }
  for (auto& [rate, ends] : links) ends /= 2;
  return links;
}

std::string to_text(const Topology& topology) {
  std::vector<std::pair<std::string, std::string>> rates;
  for (const auto& [rate, links] : count_rates(topology)) {
    rates.emplace_back(rate, counted(links, "link"));
  }
  return fmt::format("{} (hash {})\n{}", topology.summary(), topology.hash(), to_text(rates));
}

}  // namespace ibccsweep
