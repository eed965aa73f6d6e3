#include <bit>
#include <map>

#include "cc/mask.hpp"
#include "cc/standard/options.hpp"
#include "cc/standard/parts.hpp"
#include "cc/standard/simulated.hpp"

namespace ibccsweep::standard {
namespace {

CcConfig config_for(const Settings& settings) { return {cc_options(settings), state_of(settings)}; }

/// The layout of the index that LLNL's generator script wrote, down to its spelling of numbers.
std::string index_lines(const Settings& settings) {
  const LevelSetting& level =
      settings.adapters.levels.at(std::countr_zero(settings.level_map) % kServiceLevels);
  return fmt::format(
      "cc_sw_cong_setting_threshold {:#x}\n"
      "cc_sw_cong_setting_marking_rate {:#06x}\n"
      "cc_ca_cong_setting_ccti_timer {}\n"
      "cc_ca_cong_setting_ccti_increase {}\n"
      "cc_ca_cong_setting_trigger_threshold {}\n"
      "cc_ca_cong_setting_ccti_min {}\n"
      "cc_cct {}\n",
      settings.switches.threshold, settings.switches.marking_rate, level.ccti_timer,
      level.ccti_increase, level.trigger_threshold, level.ccti_min,
      settings.table.entries.empty() ? "(null)" : settings.table.text());
}

CcConfig configure(const Values& values, const Basis& basis) {
  return config_for(to_settings(values, basis.tables).complete());
}

CcConfig configure_as(const ConfigFile& base, const Basis& /*basis*/) {
  CcConfig config = config_for(settings_of(base));
  if (const Strings unsent = options_not_sent(base); !unsent.empty()) {
    config.expected->gaps.push_back(
        {fmt::format("The config's control maps leave out {}, so OpenSM does not send those "
                     "values, and they count as 0.",
                     join_some(unsent, 6))});
  }
  return config;
}

/// Unlike a trial, `generate` keeps the control maps as the campaign gives them.
ConfigWriter::Generated generate(const Values& values, const Basis& basis) {
  const Settings settings = to_settings(values, basis.tables);
  return {{cc_options(settings)}, index_lines(settings)};
}

/// Whether a base file's value for one SL still applies under the campaign's own `service_levels`.
bool keeps_level(const SweepPlan& plan, unsigned level) {
  if (!plan.places.contains("service_levels")) return true;
  return std::ranges::all_of(plan.values_of("service_levels"), [&](const Value& levels) {
    return parse_mask("service_levels", levels.text, kServiceLevels - 1).test(level);
  });
}

/// Gives each parameter that the campaign leaves out the base file's value, if that file has CC on,
/// or else its default. Throws InputError for a value there that OpenSM would mangle.
bool fill_unset(SweepPlan& plan) {
  const Values defaults = default_values(parameters());
  Settings settings =
      to_settings(defaults, {{"linear", preset_table("linear").value_or(CongestionTable{})}});
  settings.adapters.levels.fill(settings.adapters.levels.front());
  if (plan.base.has_cc_on(kUpstreamOpenSm)) {
    const unsigned default_levels = settings.level_map;
    // The base file's SL map says which of its per-SL lines count, whatever the campaign's is.
    settings = read_cc_options(plan.base, settings, [&](const Parameter& parameter) {
      return plan.places.contains(std::string(parameter.name)) &&
             parameter.kind != Parameter::Kind::levels;
    });
    const unsigned levels = levels_with_cc_on(plan.base, settings.level_map);
    if (levels != settings.level_map) settings.level_map = levels != 0 ? levels : default_levels;
  }
  const std::string table = preset_name(settings.table).value_or("base");
  if (!plan.places.contains("cct")) plan.basis.tables.emplace(table, settings.table);
  for (const auto& [name, value] : to_values(settings, table)) {
    const auto level = find_parameter(parameters(), name).value_or(ParameterRef{}).level;
    if (level && !keeps_level(plan, *level)) continue;
    plan.fill_in(name, value,
                 find_in(defaults, name) == value ? Origin::fallback : Origin::base_file);
  }
  return true;
}

std::string describe_reach(const SweepPlan& plan) {
  constexpr std::size_t kShown = 8;
  Strings lists;
  for (const Value& value : plan.values_of("service_levels")) lists.push_back(value.text);
  for (const std::string& name : plan.parameter_names()) {
    const auto level = find_parameter(parameters(), name).value_or(ParameterRef()).level;
    if (level && !contains(lists, std::to_string(*level))) lists.push_back(std::to_string(*level));
  }
  return fmt::format("all 16 SLs: CC on for SL {}, and off for the others",
                     join_some(lists, kShown, " or "));
}

std::unique_ptr<model::CongestionControl> simulate(Imitation::StateOf state_at) {
  // Ports that share a state share its decoded table.
  using Decoded = std::map<std::pair<bool, const PortState*>, Settings>;
  return simulated_control([state_at = std::move(state_at),
                            decoded = Decoded()](PortRef port) mutable -> const Settings& {
    const PortState& state = state_at(port);
    const auto [entry, is_new] = decoded.try_emplace({port.port == 0, &state});
    if (is_new) entry->second = settings_in(port.port == 0, state);
    return entry->second;
  });
}

}  // namespace

const Mechanism& mechanism() {
  static const Mechanism standard{.name = "standard",
                                  .label = "the standard CC",
                                  .generation = CcGeneration::standard,
                                  .parameters = parameters(),
                                  .protocol = &protocol(),
                                  .writer = {.configure = configure,
                                             .configure_off = [] { return config_for(Settings()); },
                                             .configure_as = configure_as,
                                             .generate = generate,
                                             .required_option = "cc_cct"},
                                  .rules = {.inherit = fill_unset,
                                            .warnings = find_idle_settings,
                                            .describe_reach = describe_reach},
                                  .search = {traits_of, space_for},
                                  .imitation = {.emulate = emulated_port, .simulate = simulate}};
  return standard;
}

}  // namespace ibccsweep::standard
