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
      contains(campaign.sweep.option_values(enabler), wanted))
    return;
  if (campaign.sweep.base_is_unread && !campaign.sweep.sets_option(enabler)) return;
  const std::string parameter = std::string(kOptionPrefix) + enabler;
  throw InputError(campaign.place(fmt::format("{}{}", kOptionPrefix, option)),
                   fmt::format("OpenSM would ignore {} unless {} is {}; put {}: {} under settings",
                               option, enabler, wanted, parameter, wanted));
}

}  // namespace

void recognise_mechanism(const Yaml& root, const std::optional<Yaml>& site, Campaign& campaign) {
  const auto manager = site ? site->find("subnet_manager") : std::nullopt;
  const bool asks_for_nvidia = names_nvidia_option(root.find("settings"), kOptionPrefix) ||
                               names_nvidia_option(root.find("sweep"), kOptionPrefix) ||
                               (manager && names_nvidia_option(manager->find("files"), ""));
  const auto binary = campaign.site ? campaign.site->subnet_manager.binary : std::nullopt;
  auto known = binary ? dialect_of_binary(binary) : std::nullopt;
  if (!known) known = campaign.sweep.base.dialect();
  campaign.sweep.dialect = known.value_or(asks_for_nvidia ? Dialect::nvidia : Dialect::upstream);

  // Our own MADs, and the packet model, take the CC parameters whatever OpenSM the site has.
  const bool direct = campaign.site && campaign.site->subnet_manager.apply == ApplyMethod::direct;
  const bool modelled = campaign.site && campaign.site->fabric.kind == FabricKind::model;
  const Dialect sender =
      direct || (modelled && !asks_for_nvidia) ? Dialect::upstream : campaign.sweep.dialect;

  Strings parameters;
  for (const char* key : {"settings", "sweep"}) {
    for (const Yaml& entry : root.find(key).value_or(Yaml()).entries())
      parameters.push_back(canonical_name(entry.key()));
  }
  campaign.mechanism = &choose_mechanism(sender, parameters);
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
        fmt::format("the packet model knows the standard CC parameters, and nothing of {}",
                    cc.label));
  }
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
