#include "cc/dcqcn/attributes.hpp"
#include "cc/dcqcn/parts.hpp"
#include "cc/dcqcn/policy_file.hpp"
#include "cc/nvidia_switch.hpp"

namespace ibccsweep::dcqcn {
namespace {

PolicyFile policy_in(const std::string& text) {
  return PolicyFile(make_source("the policy", text));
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

/// A parameter to which the site's policy gives no one value gets none, so that it stays as it is.
bool inherit_from_policy(SweepPlan& plan) {
  if (plan.basis.policy.empty()) return false;
  for (const auto& [name, value] : PolicyFile(plan.policy_file).settings().values()) {
    plan.fill_in(name, value, Origin::base_policy);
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

CcConfig configure(const Values& values, const Basis& basis) {
  // A site without a policy of its own starts from one with our defaults.
  const std::string policy =
      policy_in(basis.policy.empty() ? PolicyFile::text_for({}) : basis.policy).with(values);
  const PolicyFile rendered = policy_in(policy);
  ExpectedState expected = state_of(rendered.demand());
  // A policy of our own making has no gaps, and a search renders too many to look for them.
  if (!basis.policy.empty()) expected.gaps = rendered.gaps();
  return config_with(policy, std::move(expected));
}

CcConfig configure_off() { return {{{nvidia::kSwitch, nvidia::kDisable}}, state_of(disabled())}; }

/// With no base file, a base policy counts as being in force.
CcConfig configure_as(const ConfigFile& base, const Basis& basis) {
  if (base.options().empty() ? basis.policy.empty() : !base.has_cc_on(kNvidiaOpenSm)) {
    return configure_off();
  }
  if (!basis.policy.empty()) return configure({}, basis);
  ExpectedState unknown = state_of(Settings());
  unknown.gaps = {
      {"The config turns CC on and names no policy. NVIDIA's defaults are not known, so no setting "
       "is compared, and the model takes its own defaults.",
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
                .warnings = find_doubtful_settings,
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
