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
      gives_policy ? nvidia::kEnable : nvidia::lasting_switch(plan.base).value;
  plan.fixed[kSwitchParameter] = {value, to_number(value)};
  plan.origins[kSwitchParameter] =
      value == nvidia::switch_in(plan.base) ? Origin::base_file : Origin::fallback;
}

class PolicyMechanism : public Mechanism {
 public:
  PolicyMechanism()
      : Mechanism({"policy", "the policy of NVIDIA's OpenSM", &kNvidiaOpenSm, CcGeneration::dcqcn,
                   false}) {}

  [[nodiscard]] std::span<const Parameter> parameters() const override { return {}; }

  void adapt_to_files(SweepPlan& plan, const std::set<std::string>& in_traffic) const override {
    mark_policy_axes(plan, in_traffic);
    if (!plan.sets_option(nvidia::kSwitch)) default_switch(plan);
  }

  [[nodiscard]] Strings warnings(const SweepPlan& plan,
                                 std::span<const UsedLevel> /*used*/) const override {
    Strings found;
    plan.warn_if(
        found, kSwitchParameter, [](const Value& value) { return value.number == 0; },
        "means ignore, which leaves the last settings on the fabric; 1 turns CC off");
    return found;
  }

  void require_runnable(const SweepPlan& plan) const override {
    if (!contains(plan.values_of(kSwitchParameter), Value::word(nvidia::kIgnore))) return;
    throw InputError(plan.place(kSwitchParameter),
                     "0 means ignore, so its trials would run under the settings of the one "
                     "before; 1 turns CC off");
  }

  [[nodiscard]] CcConfig configure(const Values& values, const Basis& /*basis*/) const override {
    return {{{nvidia::kSwitch, values.at(kSwitchParameter).text}}};
  }

  [[nodiscard]] CcConfig configure_off() const override {
    return {{{nvidia::kSwitch, nvidia::kDisable}}};
  }

  [[nodiscard]] CcConfig configure_as(const ConfigFile& base,
                                      const Basis& /*basis*/) const override {
    return {site_options(base)};
  }

  [[nodiscard]] Options site_options(const ConfigFile& base) const override {
    return {nvidia::lasting_switch(base)};
  }

  [[nodiscard]] Options undo_options(std::string_view bytes) const override {
    return nvidia::undo_options(bytes);
  }

  void strip_for_baseline(const SweepPlan& plan, Setup& setup) const override {
    std::erase_if(setup.other_files,
                  [&](const SideFile& file) { return holds_policy(plan, file); });
    std::erase_if(setup.other_options,
                  [](const Option& option) { return contains(nvidia::kCcOptions, option.key); });
  }

  [[nodiscard]] const PortProtocol* protocol() const override { return nullptr; }

  [[nodiscard]] std::unique_ptr<EmulatedSettings> emulate(const Node& /*node*/) const override {
    return nullptr;
  }

  [[nodiscard]] std::unique_ptr<model::CongestionControl> simulate(
      StateOf /*state_of*/) const override {
    throw std::logic_error("a policy has no model");
  }
};

}  // namespace

const Mechanism& mechanism() {
  static const PolicyMechanism instance;
  return instance;
}

}  // namespace ibccsweep::policy
