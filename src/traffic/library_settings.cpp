#include "traffic/library_settings.hpp"

#include <set>

#include "workload/flows/limits.hpp"

namespace ibccsweep {
namespace {

unsigned most_of(std::span<const FlowGroup> groups, unsigned FlowShape::* key) {
  unsigned most = 1;
  for (const FlowGroup& group : groups) {
    if (group.shape.has_bulk()) most = std::max(most, group.shape.*key);
  }
  return most;
}

}  // namespace

std::map<std::string, std::string> library_variables(std::span<const FlowGroup> groups) {
  std::map<std::string, std::string> variables;
  if (const unsigned level = groups.front().shape.service_level; level != 0) {
    variables["UCX_IB_SL"] = variables["OMPI_MCA_btl_openib_ib_service_level"] =
        std::to_string(level);
  }
  const unsigned queue_pairs = most_of(groups, &FlowShape::queue_pairs);
  if (queue_pairs > 1) variables["UCX_IB_NUM_PATHS"] = std::to_string(queue_pairs);
  // UCX counts each path of each port as a rail.
  if (const unsigned lanes = queue_pairs * most_of(groups, &FlowShape::rails); lanes > 1) {
    variables["UCX_MAX_RNDV_RAILS"] = std::to_string(std::min(lanes, kMostMpiConnections));
  }
  return variables;
}

Strings library_warnings(std::span<const FlowGroup> groups) {
  Strings warnings;
  for (const auto& [name, key] :
       {std::pair("rails", &FlowShape::rails), std::pair("qps", &FlowShape::queue_pairs)}) {
    const unsigned most = most_of(groups, key);
    Strings raised;
    for (const FlowGroup& group : groups) {
      if (group.shape.has_bulk() && group.shape.*key < most) raised.push_back(group.name);
    }
    if (raised.empty()) continue;
    warnings.push_back(fmt::format(
        "an MPI process has one setting of `{}`, so the workload's highest also holds for {}; use "
        "`traffic: verbs` to keep the groups apart",
        name, join_some(raised, 3)));
  }
  return warnings;
}

bool may_block(const TrafficPlan& plan, std::size_t index) {
  const FlowGroup& own = plan.groups.at(index);
  if (own.shape.has_probe()) return false;
  const Strings names = own.members();
  const std::set<std::string_view> members(names.begin(), names.end());
  const auto is_member = [&](const std::string& host) { return members.contains(host); };
  return std::ranges::none_of(plan.groups, [&](const FlowGroup& other) {
    return &other != &own &&
           (std::ranges::any_of(other.from, is_member) || std::ranges::any_of(other.to, is_member));
  });
}

}  // namespace ibccsweep
