#include "run/testbed.hpp"

#include "campaign/dialect.hpp"
#include "cc/agreement.hpp"
#include "opensm/cc_options.hpp"
#include "restore/restore.hpp"

namespace ibccsweep {

namespace {

bool sets_policy(const Option& option) { return contains(nvidia::kCcOptions, option.key); }

}  // namespace

Setup Setup::of(const Campaign& campaign, const Slot& slot) {
  const Values parameters = campaign.parameters(slot.axes);
  Setup setup{.options = opensm_options(parameters),
              .files = render_files(campaign.definition, parameters)};
  const bool off = slot.baseline == Baseline::cc_off;
  if (!campaign.by_policy) {
    if (!slot.baseline) setup.settings = to_settings(parameters, campaign.tables).complete();
    if (off) setup.settings = Settings();
  } else if (slot.baseline) {
    std::erase_if(setup.files, [&](const SideFile& file) { return holds_policy(campaign, file); });
    std::erase_if(setup.options, sets_policy);
    setup.options.push_back(off ? Option{nvidia::kSwitch, nvidia::kDisable}
                                : lasting_nvidia_switch(campaign.base));
  }
  return setup;
}

Options Setup::config_changes() const {
  if (std::ranges::any_of(options, sets_policy)) return options;
  Options changes = settings ? cc_options(*settings) : Options{hands_off(Dialect::upstream)};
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
