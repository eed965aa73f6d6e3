#include <set>

#include "campaign/yaml/readers.hpp"
#include "cc/registry/registry.hpp"
#include "fabric/opensm/binary.hpp"

namespace ibccsweep {
namespace {

/// Whether a key of `map` is `prefix` and an option that only that OpenSM has.
bool names_option_of(const Dialect& dialect, const Yaml& map, std::string_view prefix) {
  return std::ranges::any_of(map.entries(), [&](const Yaml& entry) {
    return entry.key().starts_with(prefix) &&
           option_type(entry.key().substr(prefix.size())).value_or(OptionType()).only == &dialect;
  });
}

void collect_placeholders(const Yaml& yaml, std::set<std::string>& names) {
  if (yaml.is_scalar()) {
    const Template text(yaml.text());
    names.insert(text.names().begin(), text.names().end());
    return;
  }
  for (const Yaml& child : yaml.is_list() ? yaml.items() : yaml.entries()) {
    collect_placeholders(child, names);
  }
}

/// Refuses an `option` that OpenSM would not read, because `enabler` never has the value `wanted`.
void require_enabling_option(const Campaign& campaign, std::string_view option,
                             std::string_view enabler, std::string_view wanted) {
  if (!campaign.sweep.sets_option(option) ||
      contains(campaign.sweep.option_values(enabler), wanted)) {
    return;
  }
  if (campaign.sweep.base_is_unread && !campaign.sweep.sets_option(enabler)) return;
  const std::string parameter = fmt::format("{}{}", kOptionPrefix, enabler);
  throw InputError(campaign.place(fmt::format("{}{}", kOptionPrefix, option)),
                   fmt::format("OpenSM would ignore {} unless {} is {}; put {}: {} under settings",
                               option, enabler, wanted, parameter, wanted));
}

/// Returns the key `mechanism`, or else the first CC parameter, with the mechanism that it names.
std::pair<std::optional<Yaml>, const Mechanism*> find_named_mechanism(const Yaml& root) {
  if (const auto key = root.find("mechanism")) {
    return {key, key->check([&] { return &parse_mechanism("mechanism", key->text()); })};
  }
  for (const char* key : {"settings", "sweep"}) {
    for (const Yaml map = root.section(key); const Yaml& entry : map.entries()) {
      const Mechanism* owner = mechanism_with(canonical_name(entry.key()));
      if (owner != nullptr) return {entry, owner};
    }
  }
  return {};
}

/// The keys of a site that only some mechanisms can have.
void check_site_suits_mechanism(const Campaign& campaign) {
  const Mechanism& mechanism = *campaign.mechanism;
  const Site::SubnetManager& manager = campaign.required_site().subnet_manager;
  if (manager.apply == ApplyMethod::direct && mechanism.is_set_by_manager_only()) {
    throw InputError(campaign.place("site.subnet_manager.apply"),
                     fmt::format("{} is set only through {} OpenSM, because the form of its Sets "
                                 "is partly guessed; use apply: restart",
                                 mechanism.label, mechanism.dialect->name));
  }
  if (manager.read_back != ReadBackMethod::mads && !mechanism.is_set_by_manager_only()) {
    throw InputError(
        campaign.place("site.subnet_manager.read_back"),
        fmt::format(
            "read_back is for parameters that only OpenSM can set, and this campaign sets {}",
            mechanism.label));
  }
}

}  // namespace

void read_mechanism(const Yaml& root, const Yaml& site, bool on_emulator, Campaign& campaign) {
  const Yaml manager = site.section("subnet_manager");
  const Site keys = campaign.site.value_or(Site());
  const Dialect* with_policy = mechanism_for_own_files().dialect;
  const bool sets_policy = names_option_of(*with_policy, root.section("settings"), kOptionPrefix) ||
                           names_option_of(*with_policy, root.section("sweep"), kOptionPrefix) ||
                           names_option_of(*with_policy, manager.section("files"), "");
  const auto [entry, named] = find_named_mechanism(root);
  MechanismClues clues{.named = campaign.mechanism != nullptr ? campaign.mechanism : named,
                       .of_base = campaign.sweep.base.dialect(),
                       .of_options = sets_policy ? with_policy : nullptr,
                       .sends_own_mads = keys.subnet_manager.apply == ApplyMethod::direct,
                       .sweeps_own_files = sets_policy || manager.find("files") ||
                                           (!root.is_null() && keys.fabric.has_devices())};
  if (clues.named == nullptr && manager.find("base_policy")) {
    clues.named = &usual_mechanism(*with_policy);
  }
  const bool has_stand_in = clues.named != nullptr && clues.named->is_set_by_manager_only() &&
                            (on_emulator || !keys.fabric.is_attached());
  if (keys.subnet_manager.binary && !has_stand_in) {
    clues.of_binary = dialect_of_binary(keys.subnet_manager.binary);
  }

  const auto [mechanism, dialect, is_ignored] = choose_mechanism(clues);
  campaign.mechanism = mechanism;
  campaign.sweep.dialect = dialect;
  if (!is_ignored || !entry) return;
  const auto parameter = find_parameter(canonical_name(entry->key()));
  const Mechanism& usual = usual_mechanism(*dialect);
  entry->fail_at_key(
      "this is for {} OpenSM, which would ignore {}; sweep the parameters of {} (mechanism: {}){}",
      dialect->name, parameter ? parameter->parameter->option : mechanism->label, usual.label,
      usual.name, mechanism->can_read_back() ? ", or send these settings with apply: direct" : "");
}

void read_base_policy(const Yaml& site, bool may_be_missing, Campaign& campaign) {
  SweepPlan& plan = campaign.sweep;
  const auto given = site.section("subnet_manager").find("base_policy");
  const Mechanism& mechanism = *campaign.mechanism;
  const auto named = mechanism.policy_named_by(plan.base);
  if (!mechanism.has_policy_file()) return;
  if (given) {
    plan.policy_file = given->check([&] { return load_policy(given->path()); });
  } else if (named) {
    try {
      plan.policy_file = load_policy(*named);
    } catch (const InputError& error) {
      const Location where = plan.base.find(mechanism.policy_option)->where;
      const std::string advice = fmt::format(
          "{}; name a copy of that policy under subnet_manager.base_policy", error.what());
      if (!may_be_missing && mechanism.is_on(plan.base)) throw InputError(where, advice);
      plan.notes.push_back(
          where.prefix(advice + ". Parameters that are not set take their defaults"));
    }
  }
  if (plan.policy_file) plan.basis.policy = plan.policy_file->bytes();
}

void require_option(std::string_view option, const Campaign& campaign) {
  const auto type = option_type(option);
  const Dialect* dialect = campaign.sweep.dialect;
  if (type && (type->only == nullptr || type->only == dialect)) return;
  if (type) {
    throw InputError(
        "only {} OpenSM has {}; going by its binary or base file, this site runs {} OpenSM, which "
        "would ignore it",
        type->only->name, option, dialect->name);
  }
  if (!dialect->has_known_options && campaign.sweep.base.find(option)) return;
  const std::string hint = option.starts_with(kOptionPrefix)
                               ? "; here it takes no opensm_ before it"
                               : did_you_mean(option, option_names());
  throw InputError("OpenSM has no option \"{}\", and would ignore it{}", printable(option),
                   !dialect->has_known_options && hint.empty()
                       ? "; if yours has, give it a line in the base file"
                       : hint);
}

std::set<std::string> placeholders_in_traffic(const Yaml& root, const Yaml& site) {
  std::set<std::string> names;
  collect_placeholders(root.section("workloads"), names);
  collect_placeholders(site.section("launcher"), names);
  collect_placeholders(site.section("traffic"), names);
  return names;
}

void check_options_apply(const Campaign& campaign) {
  require_enabling_option(campaign, "qos_policy_file", "qos", "TRUE");
  for (const Mechanism* each : mechanisms()) {
    const Dialect& dialect = *each->dialect;
    if (!each->has_policy_file()) continue;
    require_enabling_option(campaign, each->policy_option, dialect.cc_switch, dialect.cc_on);
  }
  if (!campaign.site) return;
  if (const Mechanism& cc = *campaign.mechanism;
      cc.imitation.simulate == nullptr && campaign.simulates()) {
    throw InputError(
        campaign.place("site.fabric.kind"),
        fmt::format("the packet model knows nothing of {}, so it cannot simulate these flows",
                    cc.label));
  }
  check_site_suits_mechanism(campaign);
  const bool direct = campaign.site->subnet_manager.apply == ApplyMethod::direct;
  for (const std::string& name : campaign.sweep.parameter_names()) {
    if (direct && name.starts_with(kOptionPrefix)) {
      throw InputError(
          campaign.place(name),
          fmt::format("{} needs a restart of OpenSM, and the site says apply: direct", name));
    }
  }
  if (campaign.site->fabric.routes && campaign.sweep.sets_option("routing_engine")) {
    throw InputError(campaign.place("opensm_routing_engine"),
                     "routing_engine can have no effect, because the site's routes come from its "
                     "dumps; drop fabric.routes to have OpenSM route");
  }
}

}  // namespace ibccsweep
