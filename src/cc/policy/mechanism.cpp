#include "cc/policy/mechanism.hpp"

#include <algorithm>

#include "cc/nvidia_switch.hpp"
#include "support/number.hpp"
#include "support/template.hpp"

namespace ibccsweep::policy {
namespace {

constexpr const char* kSwitchParameter = "opensm_mlnx_congestion_control";

/// Whether NVIDIA's OpenSM takes CC settings from that file: it is the policy, or an algorithm's.
bool holds_policy(const SweepPlan& plan, const SideFile& file) {
  if (file.has_option()) return file.target == nvidia::kPolicyFile;
  const auto names = [&](std::string_view option, const Path& path) {
    return std::ranges::any_of(plan.option_values(option), [&](const std::string& value) {
      return is_same_place(value, path);
    });
  };
  return plan.base_is_unread || names(nvidia::kPolicyFile, file.target) ||
         names(nvidia::kAlgorithms, Path(file.target).parent_path());
}

/// An axis that is also used `elsewhere` stays in the baselines, which must send the same traffic
/// as the points that are compared with them.
void mark_policy_axes(SweepPlan& plan, std::set<std::string> elsewhere) {
  std::set<std::string> in_policy;
  for (const SideFile& file : plan.templates) {
    const Template text(file.text);
    (holds_policy(plan, file) ? in_policy : elsewhere)
        .insert(text.names().begin(), text.names().end());
  }
  std::vector<Axis> axes = plan.space.axes();
  for (Axis& axis : axes) {
    axis.sets_cc = axis.name.starts_with(kOptionPrefix)
                       ? contains(nvidia::kCcOptions, axis.name.substr(kOptionPrefix.size()))
                       : in_policy.contains(axis.name) && !elsewhere.contains(axis.name);
  }
  plan.space = Space(std::move(axes));
}

void default_switch(SweepPlan& plan) {
  const bool gives_policy =
      plan.sets_option(nvidia::kPolicyFile) || plan.sets_option(nvidia::kAlgorithms) ||
      std::ranges::any_of(plan.templates,
                          [&](const SideFile& file) { return holds_policy(plan, file); });
  const std::string value =
      gives_policy ? nvidia::kEnable : nvidia::site_options(plan.base)[0].value;
  plan.fill_in(kSwitchParameter, {value, to_number(value)},
               value == nvidia::switch_in(plan.base) ? Origin::base_file : Origin::fallback);
}

void adapt_to_files(SweepPlan& plan, const std::set<std::string>& in_traffic) {
  mark_policy_axes(plan, in_traffic);
  if (!plan.sets_option(nvidia::kSwitch)) default_switch(plan);
}

Strings warn_of_ignoring(const SweepPlan& plan,
                         std::span<const CampaignRules::UsedLevel> /*used*/) {
  Strings found;
  plan.warn_if(
      found, kSwitchParameter, [](const Value& value) { return value.number == 0; },
      "means ignore, which leaves the last settings on the fabric; 1 turns CC off");
  return found;
}

void refuse_ignoring(const SweepPlan& plan) {
  if (!contains(plan.values_of(kSwitchParameter), Value::word(nvidia::kIgnore))) return;
  throw InputError(plan.place(kSwitchParameter),
                   "for mlnx_congestion_control, 0 means ignore, so such a trial would run under "
                   "the settings of the trial before; use 1 to turn CC off");
}

void strip_policy(const SweepPlan& plan, Setup& setup) {
  std::erase_if(setup.other_files, [&](const SideFile& file) { return holds_policy(plan, file); });
  std::erase_if(setup.other_options,
                [](const Option& option) { return contains(nvidia::kCcOptions, option.key); });
}

CcConfig with_switch(std::string value) { return {{{nvidia::kSwitch, std::move(value)}}}; }

}  // namespace

const Mechanism& mechanism() {
  static const Mechanism policy{
      .name = "policy",
      .label = "the policy of NVIDIA's OpenSM",
      .dialect = &kNvidiaOpenSm,
      .generation = CcGeneration::dcqcn,
      .writer = {
          .configure = [](auto& values,
                          auto&) { return with_switch(values.at(kSwitchParameter).text); },
          .configure_off = [] { return with_switch(nvidia::kDisable); },
          .configure_as = [](auto& base, auto&) { return CcConfig{nvidia::site_options(base)}; }},
      .rules = {.adapt_to_files = adapt_to_files,
                .warnings = warn_of_ignoring,
                .require_runnable = refuse_ignoring,
                .strip_for_baseline = strip_policy},
      .restore = {.site_options = nvidia::site_options, .undo_options = nvidia::undo_options}};
  return policy;
}

}  // namespace ibccsweep::policy
