#include "run/testbed.hpp"

#include "cc/agreement.hpp"
#include "opensm/cc_options.hpp"
#include "restore/restore.hpp"

namespace ibccsweep {

Setup Setup::of(const Campaign& campaign, const Slot& slot) {
  const Values parameters = campaign.parameters(slot.axes);
  Setup setup{.options = opensm_options(parameters)};
  if (!slot.baseline) setup.settings = to_settings(parameters, campaign.tables).complete();
  if (slot.baseline == Baseline::cc_off) setup.settings = Settings();
  return setup;
}

Options Setup::config_changes() const {
  Options changes = settings ? cc_options(*settings) : Options{hands_off()};
  changes.insert(changes.end(), options.begin(), options.end());
  return changes;
}

Facts Testbed::facts() const {
  const auto& topology = campaign_.required_site().fabric.topology;
  if (!topology) return {};
  return {{"topology", topology->summary()}, {"topology_hash", topology->hash()}};
}

FabricMap Testbed::map() const { return {*campaign_.required_site().fabric.topology}; }

Values Testbed::current_values() const {
  const Settings settings = settings_of(campaign_.base);
  return agreed_values({settings}, {settings});
}

}  // namespace ibccsweep
