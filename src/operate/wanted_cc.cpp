#include "operate/wanted_cc.hpp"

#include "cc/registry/registry.hpp"

namespace ibccsweep {

WantedCc::WantedCc(const ConfigFile& config, const Mechanism& otherwise, std::optional<Path> policy)
    : mechanism(&mechanism_set_by(config, otherwise)), is_on(mechanism->is_on(config)) {
  if (!policy) policy = mechanism->policy_named_by(config);
  SweepPlan plan;
  if (is_on && policy) {
    plan.policy_file =
        located(config.find(mechanism->policy_option).value_or(ConfigFile::Entry()).where,
                [&] { return load_policy(*policy); });
    plan.basis.policy = plan.policy_file->bytes();
    mechanism->complete(plan);  // This names the file and the line of any fault in the policy.
  }
  cc = mechanism->writer.configure_as(config, plan.basis);
}

}  // namespace ibccsweep
