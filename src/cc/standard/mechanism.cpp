#include "cc/standard/mechanism.hpp"

#include <bit>
#include <map>

#include "cc/standard/defaults.hpp"
#include "cc/standard/emulated.hpp"
#include "cc/standard/options.hpp"
#include "cc/standard/protocol.hpp"
#include "cc/standard/simulated.hpp"
#include "cc/standard/traits.hpp"
#include "cc/standard/tuning.hpp"
#include "cc/standard/warnings.hpp"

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

class StandardMechanism : public Mechanism {
 public:
  StandardMechanism()
      : Mechanism({"standard", "the standard CC", &kUpstreamOpenSm, CcGeneration::standard}) {}

  [[nodiscard]] std::span<const Parameter> parameters() const override {
    return standard::parameters();
  }

  void complete(SweepPlan& plan) const override { fill_unset(plan); }

  [[nodiscard]] Strings warnings(const SweepPlan& plan,
                                 std::span<const UsedLevel> used) const override {
    return find_idle_settings(plan, used);
  }

  [[nodiscard]] Traits traits(const Values& values, const Basis& basis) const override {
    return traits_of(to_settings(values, basis.tables).complete());
  }

  [[nodiscard]] CcConfig configure(const Values& values, const Basis& basis) const override {
    return config_for(to_settings(values, basis.tables).complete());
  }

  [[nodiscard]] TuningSpace tuning_space(const TuningScale& scale) const override {
    return space_for(scale);
  }

  [[nodiscard]] Strings required_options(const ConfigFile& config) const override {
    return is_on(config) ? Strings{"cc_cct"} : Mechanism::required_options(config);
  }
  [[nodiscard]] CcConfig configure_off() const override { return config_for(Settings()); }

  [[nodiscard]] CcConfig configure_as(const ConfigFile& base,
                                      const Basis& /*basis*/) const override {
    CcConfig config = config_for(settings_of(base));
    if (const Strings unsent = options_not_sent(base); !unsent.empty()) {
      config.expected->gaps.push_back(
          {fmt::format("The config's control maps leave out {}, so OpenSM does not send that, and "
                       "it counts as 0.",
                       join_some(unsent, 6))});
    }
    return config;
  }

  /// With the control maps as the campaign gives them.
  [[nodiscard]] Generated generate(const Values& values, const Basis& basis) const override {
    const Settings settings = to_settings(values, basis.tables);
    return {{cc_options(settings)}, index_lines(settings)};
  }

  [[nodiscard]] std::string describe_reach(const SweepPlan& plan) const override {
    constexpr std::size_t kShown = 8;
    Strings lists;
    for (const Value& value : plan.values_of("service_levels")) lists.push_back(value.text);
    for (const std::string& name : plan.parameter_names()) {
      const auto level = find_parameter(parameters(), name).value_or(ParameterRef()).level;
      if (level && !contains(lists, std::to_string(*level))) {
        lists.push_back(std::to_string(*level));
      }
    }
    return fmt::format("all 16 SLs: CC on for SL {}, and off for the others",
                       join_some(lists, kShown, " or "));
  }

  [[nodiscard]] const PortProtocol* protocol() const override { return &standard::protocol(); }

  [[nodiscard]] std::unique_ptr<EmulatedSettings> emulate(const Node& node) const override {
    return emulated_port(node);
  }

  [[nodiscard]] std::unique_ptr<model::CongestionControl> simulate(
      StateOf state_at) const override {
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
};

}  // namespace

const Mechanism& mechanism() {
  static const StandardMechanism instance;
  return instance;
}

}  // namespace ibccsweep::standard
