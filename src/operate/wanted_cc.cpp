#include "operate/wanted_cc.hpp"

#include "cc/registry/registry.hpp"
#include "formats/cc_switches.hpp"

namespace ibccsweep {

WantedCc::WantedCc(const ConfigFile& config, const Mechanism& otherwise, std::optional<Path> policy)
    : mechanism(config.dialect() ? &usual_mechanism(*config.dialect()) : &otherwise),
      is_on(has_cc_on(config, mechanism->identity.dialect)) {
  if (!policy) policy = file_named_by(config, nvidia::kPolicyFile);
  SweepPlan plan;
  if (is_on && policy) {
    plan.policy_file = located(config.find(nvidia::kPolicyFile).value_or(ConfigFile::Entry()).where,
                               [&] { return load_policy(*policy); });
    plan.basis.policy = plan.policy_file->bytes();
    mechanism->complete(plan);  // This names the file and the line of any fault in the policy.
  }
  cc = mechanism->configure_as(config, plan.basis);
}

}  // namespace ibccsweep
