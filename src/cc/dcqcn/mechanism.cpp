#include "cc/dcqcn/mechanism.hpp"

#include <cmath>

#include "cc/dcqcn/attributes.hpp"
#include "cc/dcqcn/parts.hpp"
#include "cc/dcqcn/policy_file.hpp"
#include "cc/nvidia_switch.hpp"

namespace ibccsweep::dcqcn {
namespace {

PolicyFile policy_in(const std::string& text) {
  return PolicyFile(make_source("the policy", text));
}

/// The site's policy, or else one of our defaults.
PolicyFile base_policy(const Basis& basis) {
  return policy_in(basis.policy.empty() ? PolicyFile::text_for({}) : basis.policy);
}

CcConfig config_with(std::string policy, ExpectedState expected) {
  return {{{nvidia::kSwitch, nvidia::kEnable}},
          std::move(expected),
          {{nvidia::kPolicyFile, std::move(policy)}}};
}

/// What NVIDIA's OpenSM does in order to disable CC is not known. We take it to clear these two.
Settings disabled() {
  Settings settings;
  settings["enable"] = settings["enable_react"] = 0;
  return settings;
}

/// A cut comes at most once in a period, and starts the timer of the next increase anew. This is
/// the log of the ratio of the two times, which decides whether a sender slows down too little,
/// enough or too much. A value that the campaign leaves to the policy is the same for all points.
double pressure_of(const Values& values) {
  const auto microseconds = [&](const char* name) {
    return find_in(values, name).value_or(Value()).number.value_or(1);
  };
  constexpr double kStoppedTimer = 1 << 17;
  const double increase = microseconds("rpg_time_reset");
  return std::log2((increase > 0 ? increase : kStoppedTimer) /
                   std::max(microseconds("rate_reduce_monitor_period"), 1.0));
}

/// A parameter to which the site's policy gives no one value gets none, so that it stays as it is.
bool inherit_from_policy(SweepPlan& plan) {
  if (plan.basis.policy.empty()) return false;
  for (const auto& [name, value] : PolicyFile(plan.policy_file).settings().values()) {
    if (plan.places.contains(name)) continue;
    plan.fixed.emplace(name, value);
    plan.origins.emplace(name, Origin::base_policy);
  }
  return true;
}

void refuse_own_policy(SweepPlan& plan, const std::set<std::string>& /*in_traffic*/) {
  for (const char* option : {nvidia::kSwitch, nvidia::kPolicyFile}) {
    if (!plan.sets_option(option)) continue;
    throw InputError(plan.place(fmt::format("{}{}", kOptionPrefix, option)),
                     fmt::format("ibccsweep sets {} itself for the DCQCN parameters; a campaign "
                                 "has either those or a policy of your own. To start from your "
                                 "policy, name it under subnet_manager.base_policy",
                                 option));
  }
}

SearchGuide::Traits traits_of(const Values& values, const Basis& /*basis*/) {
  const auto is_off = [&](const char* name) { return find_in(values, name) == Value::of(0); };
  return {.features = {pressure_of(values)},
          .is_inert = is_off("enable") || is_off("enable_notify") || is_off("enable_react")};
}

CcConfig configure(const Values& values, const Basis& basis) {
  const std::string policy = base_policy(basis).with(values);
  const PolicyFile rendered = policy_in(policy);
  ExpectedState expected = state_of(rendered.demand());
  // A policy of our own making has no gaps, and a search renders too many to look for them.
  if (!basis.policy.empty()) expected.gaps = rendered.gaps();
  return config_with(policy, std::move(expected));
}

CcConfig configure_off() { return {{{nvidia::kSwitch, nvidia::kDisable}}, state_of(disabled())}; }

/// With no base file, a base policy counts as being in force.
CcConfig configure_as(const ConfigFile& base, const Basis& basis) {
  if (base.options().empty() ? basis.policy.empty() : !base.has_cc_on(kNvidiaOpenSm))
    return configure_off();
  if (!basis.policy.empty()) return configure({}, basis);
  ExpectedState unknown = state_of(Settings());
  unknown.gaps = {
      {"The config turns CC on and names no policy. NVIDIA's defaults are not known, "
       "so no setting is compared, and the model takes its own defaults.",
       true, true}};
  return {nvidia::site_options(base), std::move(unknown)};
}

CcConfig configure_like(std::span<const RestoreRules::HeldState> ports) {
  const Settings held = settings_held_by(ports);
  return config_with(PolicyFile::text_for(held), state_of(held));
}

Imitation::StandIn stand_in(const ConfigFile& config) {
  if (nvidia::switch_in(config) == nvidia::kDisable) return setter_of(disabled());
  const auto file = file_named_by(config, nvidia::kPolicyFile);
  if (!config.has_cc_on(kNvidiaOpenSm) || !file) return nullptr;
  return setter_of(PolicyFile(load_source(*file)).demand().typical);
}

}  // namespace

const Mechanism& mechanism() {
  static const Mechanism dcqcn{
      .name = "dcqcn",
      .label = "DCQCN",
      .dialect = &kNvidiaOpenSm,
      .generation = CcGeneration::dcqcn,
      .policy_option = nvidia::kPolicyFile,
      .parameters = parameters(),
      .protocol = &protocol(),
      .writer = {configure, configure_off, configure_as},
      .rules = {.inherit = inherit_from_policy,
                .adapt_to_files = refuse_own_policy,
                .warnings = [](auto& plan, auto) { return find_doubtful_settings(plan); },
                .point_check = rules_between_parameters,
                .require_runnable = refuse_settings_of_ppcc_adapters,
                .describe_reach =
                    [](auto&) { return std::string("DCQCN, on all SLs, by a policy file"); }},
      .search = {traits_of, space_for},
      .restore = {configure_like, nvidia::site_options, nvidia::undo_options},
      .imitation = {emulated_port, stand_in, simulated_control}};
  return dcqcn;
}

}  // namespace ibccsweep::dcqcn
