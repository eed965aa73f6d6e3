#include "workload/flows/rails.hpp"

#include <algorithm>
#include <map>

namespace ibccsweep {
namespace {

/// Probes use the first rail only.
unsigned asked_rails(const FlowShape& shape) { return shape.has_bulk() ? shape.rails : 1; }

}  // namespace

std::vector<unsigned> wanted_rails(const TrafficPlan& plan) {
  std::map<std::string_view, unsigned> by_name;
  for (const FlowGroup& group : plan.groups) {
    for (const Strings* side : {&group.from, &group.to}) {
      for (const std::string& host : *side) {
        by_name[host] = std::max(by_name[host], asked_rails(group.shape));
      }
    }
  }
  std::vector<unsigned> rails;
  for (const std::string& host : plan.hosts()) rails.push_back(by_name.at(host));
  return rails;
}

std::vector<unsigned> rails_of_flows(const TrafficPlan& plan, std::span<const Flow> flows,
                                     std::span<const unsigned> ports) {
  std::vector<unsigned> rails;
  std::vector<unsigned> fewest_in_group(plan.groups.size(), FlowShape::kAllRails);
  for (const Flow& flow : flows) {
    rails.push_back(
        std::min({asked_rails(plan.groups[flow.group].shape), ports[flow.from], ports[flow.to]}));
    fewest_in_group[flow.group] = std::min(fewest_in_group[flow.group], rails.back());
  }
  for (std::size_t i = 0; i < flows.size(); ++i) {
    if (plan.groups[flows[i].group].shape.collective) rails[i] = fewest_in_group[flows[i].group];
  }
  return rails;
}

}  // namespace ibccsweep
