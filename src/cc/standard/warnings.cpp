#include <algorithm>

#include "cc/mask.hpp"
#include "cc/standard/fields.hpp"
#include "cc/standard/parts.hpp"

namespace ibccsweep::standard {
namespace {

constexpr unsigned kCreditsInLargestPacket = 4096 / 64 + 2;  // with its headers

bool is_zero(const Value& value) { return value.number == 0; }

PortMask levels(const Value& value) {
  return parse_mask("service_levels", value.text, kServiceLevels - 1);
}

void check_marking(const SweepPlan& plan, Strings& found) {
  plan.warn_if(found, "threshold", is_zero,
               "turns marking off, so no other CC setting can do anything");
  plan.warn_if(
      found, "packet_size", [](const Value& size) { return size.number > kCreditsInLargestPacket; },
      "is more 64-byte credits than the largest packet has, so nothing is marked");
  if (plan.values_of("credit_mask") == std::vector{Value::word("none")}) {
    plan.warn_if(found, "credit_starvation_threshold", std::not_fn(is_zero),
                 "does nothing while credit_mask is none");
  }
}

void check_control_map(const SweepPlan& plan, Strings& found) {
  for (const Field& field : fields()) {
    const std::string name(field.parameter.name);
    const bool matters = plan.places.contains(name) || name == "threshold";
    if (field.map_bit == 0 || !matters) continue;
    plan.warn_if(
        found, "switch_control_map",
        [&](const Value& map) {
          return (static_cast<unsigned>(map.number.value_or(0)) & field.map_bit) == 0;
        },
        fmt::format("leaves out {}, which therefore does nothing", name));
  }
}

void check_reaction(const SweepPlan& plan, Strings& found) {
  std::size_t shortest = CongestionTable::kMaxEntries;
  for (const auto& [name, table] : plan.basis.tables) {
    if (!table.entries.empty()) shortest = std::min(shortest, table.entries.size());
  }
  plan.warn_if(
      found, "cct",
      [&](const Value& name) {
        return std::ranges::all_of(plan.basis.tables.at(name.text).entries,
                                   [](const TableEntry& entry) { return entry.multiplier == 0; });
      },
      "has no delay in it, so senders never slow down");
  plan.warn_if(
      found, "service_levels", [](const Value& value) { return levels(value).none(); },
      "gives no SL the adapter settings, so senders never slow down");

  for (const std::string& name : plan.parameter_names()) {
    if (name.starts_with("ccti_increase")) {
      plan.warn_if(found, name, is_zero, "means that marks never slow a sender down");
    } else if (name.starts_with("ccti_timer")) {
      plan.warn_if(found, name, is_zero,
                   "may stop the timer, so that a sender never speeds up again");
    } else if (name.starts_with("ccti_min")) {
      plan.warn_if(
          found, name,
          [&](const Value& min) { return min.number >= static_cast<double>(shortest); },
          fmt::format("lies beyond the last entry of a table of {} entries", shortest));
    }
  }
}

void check_used_levels(const SweepPlan& plan, std::span<const CampaignRules::UsedLevel> used,
                       Strings& found) {
  std::set<unsigned> named;  // SLs that have parameters of their own
  for (const std::string& name : plan.parameter_names()) {
    if (const auto ref = find_parameter(parameters(), name); ref && ref->level) {
      named.insert(*ref->level);
    }
  }
  for (const CampaignRules::UsedLevel& each : used) {
    if (named.contains(each.level)) continue;
    plan.warn_if(
        found, "service_levels",
        [&](const Value& value) { return !levels(value).test(each.level); },
        fmt::format("leaves SL {} without CC, and {}", each.level, each.by));
  }
}

}  // namespace

Strings find_idle_settings(const SweepPlan& plan, std::span<const CampaignRules::UsedLevel> used) {
  Strings found;
  check_marking(plan, found);
  check_control_map(plan, found);
  check_reaction(plan, found);
  check_used_levels(plan, used, found);
  return found;
}

}  // namespace ibccsweep::standard
