#include "sweep/testbed/placeholders.hpp"

namespace ibccsweep {

Lookup placeholders(const Campaign& campaign, const Path& results, const Trial* trial) {
  return [&campaign, &results, trial](const std::string& name) -> std::optional<Value> {
    if (name == "campaign_dir") return Value::word(campaign.directory());
    if (trial == nullptr) return find_in(campaign.sweep.fixed, name);
    if (name == "trial_dir") return Value::word(results / trial->directory());
    if (name == "config") return Value::word(results / trial->directory() / kTrialConfig);
    return trial->find(name, campaign.sweep.fixed);
  };
}

}  // namespace ibccsweep
