#include "campaign/yaml/mechanism_reader.hpp"

#include <set>

#include "fabric/opensm/binary.hpp"

namespace ibccsweep {
namespace {

/// Whether a key of `map` is `prefix` and an option that only NVIDIA's OpenSM has.
bool names_nvidia_option(const std::optional<Yaml>& map, std::string_view prefix) {
  return map && std::ranges::any_of(map->entries(), [&](const Yaml& entry) {
           return entry.key().starts_with(prefix) &&
                  option_type(entry.key().substr(prefix.size())).value_or(OptionType()).only ==
                      Dialect::nvidia;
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

/// `option` is read only where `enabler` has the value `wanted`.
void require_enabling_option(const Campaign& campaign, std::string_view option,
                             const std::string& enabler, const std::string& wanted) {
  if (!campaign.sweep.sets_option(option) ||
      contains(campaign.sweep.option_values(enabler), wanted)) {
    return;
  }
  if (campaign.sweep.base_is_unread && !campaign.sweep.sets_option(enabler)) return;
  const std::string parameter = std::string(kOptionPrefix) + enabler;
  throw InputError(campaign.place(fmt::format("{}{}", kOptionPrefix, option)),
                   fmt::format("OpenSM would ignore {} unless {} is {}; put {}: {} under settings",
                               option, enabler, wanted, parameter, wanted));
}

/// Null if the campaign has no parameter of any mechanism.
const Mechanism* owner_of_first_parameter(const Yaml& root) {
  for (const char* key : {"settings", "sweep"}) {
    for (const Yaml map = root.find(key).value_or(Yaml()); const Yaml& entry : map.entries()) {
      if (const Mechanism* owner = mechanism_with(canonical_name(entry.key()))) return owner;
    }
  }
  return nullptr;
}

/// The keys of a site that only some mechanisms can have.
void check_site_suits_mechanism(const Campaign& campaign) {
  const Mechanism& mechanism = *campaign.mechanism;
  const Site::SubnetManager& manager = campaign.required_site().subnet_manager;
  if (manager.apply == ApplyMethod::direct && mechanism.is_set_by_manager_only()) {
    throw InputError(campaign.place("site.subnet_manager.apply"),
                     fmt::format("{} is set only through NVIDIA's OpenSM, because the form of its "
                                 "Sets is partly guessed; use apply: restart",
                                 mechanism.identity.label));
  }
  if (manager.read_back != ReadBackMethod::mads && !mechanism.is_set_by_manager_only()) {
    throw InputError(campaign.place("site.subnet_manager.read_back"),
                     fmt::format("read_back is for the DCQCN parameters, and this campaign sets {}",
                                 mechanism.identity.label));
  }
}

}  // namespace

void recognise_mechanism(const Yaml& root, const std::optional<Yaml>& site, bool on_emulator,
                         Campaign& campaign) {
  const auto manager = site ? site->find("subnet_manager") : std::nullopt;
  const bool has_own_policy = names_nvidia_option(root.find("settings"), kOptionPrefix) ||
                              names_nvidia_option(root.find("sweep"), kOptionPrefix) ||
                              (manager && names_nvidia_option(manager->find("files"), ""));
  const Mechanism* named =
      campaign.mechanism != nullptr ? campaign.mechanism : owner_of_first_parameter(root);
  if (named == nullptr && manager && manager->find("base_policy")) {
    named = &usual_mechanism(Dialect::nvidia);
  }
  const bool has_stand_in = named != nullptr && named->is_set_by_manager_only();

  const Site known_site = campaign.site.value_or(Site());
  const FabricKind kind = known_site.fabric.kind;
  const auto& binary = known_site.subnet_manager.binary;
  const bool binary_counts =
      binary && (!has_stand_in || (!on_emulator && kind == FabricKind::hardware));
  auto known = binary_counts ? dialect_of_binary(binary) : std::nullopt;
  if (!known) known = campaign.sweep.base.dialect();
  const Dialect dialect = campaign.sweep.dialect =
      known.value_or(has_own_policy || has_stand_in ? Dialect::nvidia : Dialect::upstream);

  // Our own MADs take the standard parameters whatever OpenSM the site has.
  const bool direct = known_site.subnet_manager.apply == ApplyMethod::direct;
  if (named != nullptr && (named->identity.dialect == dialect || direct || has_stand_in)) {
    campaign.mechanism = named;
  } else if (direct || dialect == Dialect::upstream) {
    campaign.mechanism = &usual_mechanism(Dialect::upstream);
  } else {
    // A campaign with no parameters at all sweeps the admin's own files, or nothing.
    const bool has_files = manager && manager->find("files");
    const bool is_usual = !has_own_policy && !has_files && named == nullptr &&
                          (root.is_null() || kind == FabricKind::model);
    campaign.mechanism = is_usual ? &usual_mechanism(dialect) : &mechanism_of_run({});
  }
}

void read_base_policy(const std::optional<Yaml>& site, bool may_be_missing, Campaign& campaign) {
  SweepPlan& plan = campaign.sweep;
  const auto manager = site ? site->find("subnet_manager") : std::nullopt;
  const auto given = manager ? manager->find("base_policy") : std::nullopt;
  const auto named = file_named_by(plan.base, nvidia::kPolicyFile);
  if (!campaign.mechanism->identity.has_policy_file) return;
  if (given) {
    plan.policy_file = given->check([&] { return load_policy(given->path()); });
  } else if (named) {
    try {
      plan.policy_file = load_policy(*named);
    } catch (const InputError& error) {
      const Location where = plan.base.find(nvidia::kPolicyFile)->where;
      const std::string advice = fmt::format(
          "{}; name a copy of that policy under subnet_manager.base_policy", error.what());
      if (!may_be_missing && has_cc_on(plan.base, Dialect::nvidia)) throw InputError(where, advice);
      plan.notes.push_back(
          where.prefix(advice + ". Parameters that are not set take their defaults"));
    }
  }
  if (plan.policy_file) plan.basis.policy = plan.policy_file->bytes();
}

void require_option(std::string_view option, const Campaign& campaign) {
  const auto type = option_type(option);
  if (type && type->only.value_or(campaign.sweep.dialect) == campaign.sweep.dialect) return;
  if (type) {
    throw InputError(
        "only {} OpenSM has {}; by its binary or base file this site's is {}, and would ignore it",
        kDialects[*type->only], option, kDialects[campaign.sweep.dialect]);
  }
  const bool nvidia = campaign.sweep.dialect == Dialect::nvidia;
  if (nvidia && campaign.sweep.base.find(option)) return;
  const std::string hint = option.starts_with(kOptionPrefix)
                               ? "; here it takes no opensm_ before it"
                               : did_you_mean(option, option_names());
  throw InputError(
      "OpenSM has no option \"{}\", and would ignore it{}", printable(option),
      nvidia && hint.empty() ? "; if yours has, give it a line in the base file" : hint);
}

std::set<std::string> placeholders_in_traffic(const Yaml& root, const std::optional<Yaml>& site) {
  std::set<std::string> names;
  const Yaml hosts = site.value_or(Yaml());
  for (const auto& part : {root.find("workloads"), hosts.find("launcher"), hosts.find("traffic")}) {
    if (part) collect_placeholders(*part, names);
  }
  return names;
}

void check_options_apply(const Campaign& campaign) {
  require_enabling_option(campaign, "qos_policy_file", "qos", "TRUE");
  require_enabling_option(campaign, nvidia::kPolicyFile, nvidia::kSwitch, nvidia::kEnable);
  if (!campaign.site) return;
  if (const Mechanism::Identity& cc = campaign.mechanism->identity;
      !cc.has_model && campaign.simulates()) {
    throw InputError(
        campaign.place("site.fabric.kind"),
        fmt::format(
            "the packet model knows the standard and the DCQCN parameters, and nothing of {}",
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
    throw InputError(
        campaign.place("opensm_routing_engine"),
        "the site's routes come from its dumps; drop fabric.routes to have OpenSM route");
  }
}

}  // namespace ibccsweep
