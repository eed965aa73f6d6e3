#include <algorithm>

#include "cc/mask.hpp"
#include "cc/standard/options.hpp"
#include "cc/standard/parts.hpp"

namespace ibccsweep::standard {
namespace {

std::string name_base_table(const CongestionTable& table, TableSet& tables) {
  return tables.emplace(preset_name(table).value_or("base"), table).first->first;
}

/// Whether a base file's value for one SL still applies under the campaign's own `service_levels`.
bool keeps_level(const SweepPlan& plan, unsigned level) {
  if (!plan.places.contains("service_levels")) return true;
  return std::ranges::all_of(plan.values_of("service_levels"), [&](const Value& levels) {
    return parse_mask("service_levels", levels.text, kServiceLevels - 1).test(level);
  });
}

}  // namespace

bool fill_unset(SweepPlan& plan) {
  const Values defaults = default_values(parameters());
  Settings settings =
      to_settings(defaults, {{"linear", preset_table("linear").value_or(CongestionTable{})}});
  settings.adapters.levels.fill(settings.adapters.levels.front());
  const auto is_set = [&](std::string_view name) {
    return plan.places.contains(std::string(name));
  };

  const bool inherits = plan.base.has_cc_on(kUpstreamOpenSm);
  if (inherits) {
    const unsigned default_levels = settings.level_map;
    // The base file's SL map says which of its per-SL lines count, whatever the campaign's is.
    settings = read_cc_options(plan.base, settings, [&](const Parameter& parameter) {
      return is_set(parameter.name) && parameter.kind != Parameter::Kind::levels;
    });
    const unsigned levels = levels_with_cc_on(plan.base, settings.level_map);
    if (levels != settings.level_map) settings.level_map = levels != 0 ? levels : default_levels;
  }
  const std::string table = is_set("cct") ? "" : name_base_table(settings.table, plan.basis.tables);
  for (const auto& [name, value] : to_values(settings, table)) {
    const auto level = find_parameter(parameters(), name).value_or(ParameterRef{}).level;
    if (is_set(name) || (level && !keeps_level(plan, *level))) continue;
    plan.fixed.emplace(name, value);
    plan.origins.emplace(name,
                         find_in(defaults, name) == value ? Origin::fallback : Origin::base_file);
  }
  return true;
}

}  // namespace ibccsweep::standard
