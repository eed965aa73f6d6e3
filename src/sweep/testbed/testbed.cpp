#include "sweep/testbed/testbed.hpp"

#include "support/log.hpp"

namespace ibccsweep {

Facts Testbed::facts() const {
  const auto& topology = campaign_.required_site().fabric.topology;
  if (!topology) return {};
  return {{"topology", topology->summary()}, {"topology_hash", topology->hash()}};
}

FabricMap Testbed::map() const { return {*campaign_.required_site().fabric.topology}; }

Values Testbed::current_values() const { return campaign_.mechanism->values_under(base_cc()); }

void note_warning(Trial& trial, const std::string& text) {
  if (contains(trial.notes, text)) return;
  log::warning("{}", text);
  trial.notes.push_back(text);
}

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
