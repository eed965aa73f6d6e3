#include "operate/tune/remedy_configs.hpp"

namespace ibccsweep::tuning {

RemedyConfigs::RemedyConfigs(const Campaign& campaign, TuningSpace space,
                             const std::vector<RivalConfig>& rivals,
                             std::optional<StorageLevel> storage)
    : campaign_(campaign),
      space_(std::move(space)),
      rivals_(rivals),
      storage_(std::move(storage)),
      today_(campaign.mechanism->writer.configure_as(campaign.sweep.base, campaign.sweep.basis)),
      has_cc_today_(campaign.mechanism->values_under(today_) !=
                    campaign.mechanism->values_under(campaign.mechanism->writer.configure_off())) {}

Values RemedyConfigs::parameters(const Remedy& remedy) const {
  if (remedy.cc != Remedy::Cc::tuned) return {};
  Values axes = space_.values(remedy.candidate);
  if (remedy.moves_storage && !space_.levels_parameter.empty()) {
    axes[space_.levels_parameter] = Value::word(std::to_string(storage_level(remedy)));
  }
  return campaign_.sweep.parameters(std::move(axes));
}

CcConfig RemedyConfigs::cc(const Remedy& remedy) const {
  const ConfigWriter& writer = campaign_.mechanism->writer;
  if (remedy.cc == Remedy::Cc::tuned) {
    return writer.configure(parameters(remedy), campaign_.sweep.basis);
  }
  if (remedy.cc == Remedy::Cc::against) return rivals_.at(remedy.against).cc;
  return remedy.cc == Remedy::Cc::off ? writer.configure_off() : today_;
}

Setup RemedyConfigs::setup(const Remedy& remedy) const {
  Setup setup{cc(remedy)};
  const Option untouched = hands_off(*campaign_.mechanism->dialect);
  if (remedy.cc == Remedy::Cc::today && !has_cc_today_ &&
      campaign_.sweep.base.meaning_of(untouched.key).value_or(untouched.value) == untouched.value) {
    setup.cc = {{untouched}};
  }
  if (remedy.moves_storage && storage_) {
    setup.other_options = storage_->options;
    setup.other_files = {{kQosPolicyOption, storage_->policy}};
  }
  return setup;
}

Recommendation::Option RemedyConfigs::describe(const Remedy& remedy) const {
  using Kind = Recommendation::RemedyKind;
  if (remedy.cc == Remedy::Cc::against) {
    return {Kind::against, "the CC of " + rivals_.at(remedy.against).name};
  }
  if (remedy.moves_storage) {
    std::string name = fmt::format("storage on SL {}", storage_level(remedy));
    if (remedy.cc == Remedy::Cc::off) name += ", and CC off";
    if (remedy.cc == Remedy::Cc::today && has_cc_today_) name += ", and today's CC";
    if (remedy.cc == Remedy::Cc::tuned) {
      name += space_.levels_parameter.empty() ? ", and tuned CC" : ", with tuned CC there";
    }
    return {Kind::service_level, name};
  }
  if (remedy.cc == Remedy::Cc::tuned) return {Kind::tuned_cc, "tuned CC"};
  if (remedy.cc == Remedy::Cc::off) return {Kind::cc_off, "CC off"};
  return {Kind::today, has_cc_today_ ? "today's settings" : "today, with CC off"};
}

}  // namespace ibccsweep::tuning
