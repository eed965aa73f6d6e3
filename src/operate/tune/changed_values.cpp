#include "operate/tune/changed_values.hpp"

#include "formats/options.hpp"

namespace ibccsweep::tuning {
namespace {

using ChangedValue = Recommendation::ChangedValue;

/// For the options that are no parameter of a mechanism, by the ends of their names.
constexpr auto kOptionMeanings = std::to_array<std::array<std::string_view, 3>>(
    {{"mlnx_congestion_control", "", "0 leaves CC alone, 1 turns it off and 2 on"},
     {"congestion_control", "", "whether OpenSM sends CC settings to the ports"},
     {"congestion_control_policy_file", "path", "the file that holds the CC settings"},
     {"qos", "", "whether OpenSM sets the ports' lanes, and reads a QoS policy"},
     {"qos_policy_file", "path", "the file whose rules give each path its SL"},
     {"sl2vl", "lanes", "the virtual lane of each SL, from SL 0 to 15"},
     {"vlarb_high", "lane:weight", "the lanes that send first, with their weights in 64 bytes"},
     {"vlarb_low", "lane:weight", "the turns of the other lanes, with their weights in 64 bytes"}});

ChangedValue described(ChangedValue change, const Mechanism& mechanism, const TuningSpace& space) {
  const std::string_view name = words(change.name).front();
  if (const auto found = find_parameter(mechanism.parameters, name)) {
    change.unit = found->parameter->unit;
    change.meaning = found->parameter->help;
    change.is_unpublished = space.is_unpublished(std::string(found->parameter->name),
                                                 {change.after, to_number(change.after)});
  } else if (const auto* row = std::ranges::find_if(
                 kOptionMeanings, [&](const auto& each) { return name.ends_with(each[0]); });
             row != kOptionMeanings.end()) {
    change.unit = (*row)[1];
    change.meaning = (*row)[2];
  }
  return change;
}

/// OpenSM takes a CC option that is not set for zero, so setting it to zero changes nothing.
bool is_as_if_unset(const Option& option, const std::string& meaning, const Dialect& dialect) {
  return option == hands_off(dialect) ||
         (holds_cc_setting(words(option.key).front()) &&
          (meaning.find_first_not_of("0x:") == std::string::npos || option.value == "(null)"));
}

}  // namespace

std::vector<ChangedValue> changed_values(const RemedyConfigs& configs, const Remedy& remedy,
                                         const Path& config) {
  const Mechanism& mechanism = *configs.campaign().mechanism;
  const SweepPlan& plan = configs.campaign().sweep;
  const Setup setup = configs.setup(remedy);
  const Options options = with_files(setup.options(), setup.files(), stem_of_side_files(config));
  const ConfigFile after(make_source(config, plan.base.with(options)));
  // Only tuned values are held against real policies. Those of CC off are all zero.
  const TuningSpace space = remedy.cc == Remedy::Cc::tuned ? configs.space() : TuningSpace();

  std::vector<ChangedValue> changes;
  for (const Option& option : options) {
    const auto before = plan.base.meaning_of(option.key);
    const std::string meaning = after.meaning_of(option.key).value_or(option.value);
    if (before ? before == meaning : is_as_if_unset(option, meaning, *mechanism.dialect)) continue;
    changes.push_back(described({option.key, before, meaning}, mechanism, space));
  }
  if (!setup.cc.files.empty()) {
    const Values old_policy =
        plan.basis.policy.empty()
            ? Values()
            : mechanism.values_under(mechanism.writer.configure({}, plan.basis));
    const Values new_policy = mechanism.values_under(setup.cc);
    for (const Parameter& parameter : mechanism.parameters) {
      const auto before = find_in(old_policy, parameter.name);
      const auto now = find_in(new_policy, parameter.name);
      if (!now || before == now) continue;
      changes.push_back(described({std::string(parameter.name),
                                   before ? std::optional(before->text) : std::nullopt, now->text},
                                  mechanism, space));
    }
  }
  for (const SideFile& file : setup.other_files) {
    if (const auto rule = StorageRule::in(file.text)) {
      changes.push_back({"qos-ulps", std::nullopt, std::to_string(rule->level), "SL",
                         fmt::format("the SL of paths to and from the {} of storage",
                                     counted(rule->ports.size(), "port"))});
    }
  }
  return changes;
}

}  // namespace ibccsweep::tuning
