#include "report/terminal/topology_view.hpp"

#include <fmt/core.h>

#include "report/table.hpp"
#include "results/analysis/link_rates.hpp"

namespace ibccsweep {

std::string to_text(const Topology& topology) {
  std::vector<std::pair<std::string, std::string>> rates;
  for (const auto& [rate, links] : count_rates(topology)) {
    rates.emplace_back(rate, counted(links, "link"));
  }
  return fmt::format("{} (hash {})\n{}", topology.summary(), topology.hash(), to_text(rates));
}

}  // namespace ibccsweep
