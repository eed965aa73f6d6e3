#include "campaign/dialect.hpp"

#include <set>

#include "campaign/parameter_reader.hpp"
#include "opensm/binary.hpp"
#include "opensm/cc_options.hpp"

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

bool has_template(const Campaign& campaign, std::string_view option) {
  return std::ranges::count(campaign.templates, option, &SideFile::target) > 0;
}

/// Whether the campaign sets `option`, as a parameter or by a template.
bool sets(const Campaign& campaign, std::string_view option) {
  return has_template(campaign, option) ||
         campaign.places.contains(fmt::format("{}{}", kOptionPrefix, option));
}

/// What OpenSM gets for `option` in one trial or another.
Strings option_values(const Campaign& campaign, std::string_view option) {
  const std::string parameter = fmt::format("{}{}", kOptionPrefix, option);
  Strings values;
  if (contains(campaign.parameter_names(), parameter)) {
    for (const Value& value : campaign.values_of(parameter)) values.push_back(value.text);
  } else if (const auto entry = campaign.base.find(option)) {
    values.push_back(entry->value);
  }
  return values;
}

/// `option` is read only where `gate` has the value `open`.
void require_gate(const Campaign& campaign, std::string_view option, const std::string& gate,
                  const std::string& open) {
  if (!sets(campaign, option) || contains(option_values(campaign, gate), open)) return;
  if (campaign.base_is_unread() && !sets(campaign, gate)) return;
  const std::string parameter = std::string(kOptionPrefix) + gate;
  throw InputError(campaign.place(fmt::format("{}{}", kOptionPrefix, option)),
                   fmt::format("OpenSM would ignore {} unless {} is {}; put {}: {} under settings",
                               option, gate, open, parameter, open));
}

}  // namespace

void recognise_dialect(const Yaml& root, const std::optional<Yaml>& site, Campaign& campaign) {
  const auto manager = site ? site->find("subnet_manager") : std::nullopt;
  const bool asks_for_nvidia = names_nvidia_option(root.find("settings"), kOptionPrefix) ||
                               names_nvidia_option(root.find("sweep"), kOptionPrefix) ||
                               (manager && names_nvidia_option(manager->find("files"), ""));
  const auto binary = campaign.site ? campaign.site->subnet_manager.binary : std::nullopt;
  auto known = binary ? dialect_of_binary(binary) : std::nullopt;
  if (!known) known = campaign.base.dialect();
  campaign.dialect = known.value_or(asks_for_nvidia ? Dialect::nvidia : Dialect::upstream);

  // Our own MADs, and the packet model, take the CC parameters whatever OpenSM the site has.
  const bool direct = campaign.site && campaign.site->subnet_manager.apply == ApplyMethod::direct;
  const bool modelled = campaign.site && campaign.site->fabric.kind == FabricKind::model;
  campaign.by_policy =
      campaign.dialect == Dialect::nvidia && !direct && (!modelled || asks_for_nvidia);
}

void require_option(std::string_view option, const Campaign& campaign) {
  const auto type = option_type(option);
  if (type && type->only.value_or(campaign.dialect) == campaign.dialect) return;
  if (type) {
    throw InputError(
        "only {} OpenSM has {}; by its binary or base file this site's is {}, and would ignore it",
        kDialects[*type->only], option, kDialects[campaign.dialect]);
  }
  const bool nvidia = campaign.dialect == Dialect::nvidia;
  if (nvidia && campaign.base.find(option)) return;
  const std::string hint = option.starts_with(kOptionPrefix)
                               ? "; here it takes no opensm_ before it"
                               : did_you_mean(option, option_names());
  throw InputError(
      "OpenSM has no option \"{}\", and would ignore it{}", printable(option),
      nvidia && hint.empty() ? "; if yours has, give it a line in the base file" : hint);
}

bool holds_policy(const Campaign& campaign, const SideFile& file) {
  if (file.has_option()) return file.target == nvidia::kPolicyFile;
  const auto names = [&](std::string_view option, const Path& path) {
    return std::ranges::any_of(option_values(campaign, option), [&](const std::string& value) {
      return is_same_place(value, path);
    });
  };
  return campaign.base_is_unread() || names(nvidia::kPolicyFile, file.target) ||
         names(nvidia::kAlgorithms, Path(file.target).parent_path());
}

void settle_policy(const Yaml& root, const std::optional<Yaml>& site, Campaign& campaign) {
  std::set<std::string> in_policy;
  std::set<std::string> elsewhere;

  for (const SideFile& file : campaign.templates) {
    const Template text(file.text);
    (holds_policy(campaign, file) ? in_policy : elsewhere)
        .insert(text.names().begin(), text.names().end());
  }
  // A baseline must send the same traffic as the points that are compared with it.
  const Yaml hosts = site.value_or(Yaml());
  for (const auto& part : {root.find("workloads"), hosts.find("launcher"), hosts.find("traffic")}) {
    if (part) collect_placeholders(*part, elsewhere);
  }
  std::vector<Axis> axes = campaign.space.axes();
  for (Axis& axis : axes) {
    axis.in_policy = axis.name.starts_with(kOptionPrefix)
                         ? contains(nvidia::kCcOptions, axis.name.substr(kOptionPrefix.size()))
                         : in_policy.contains(axis.name) && !elsewhere.contains(axis.name);
  }
  campaign.space = Space(std::move(axes));

  if (sets(campaign, nvidia::kSwitch)) return;
  const bool gives_policy =
      sets(campaign, nvidia::kPolicyFile) || sets(campaign, nvidia::kAlgorithms) ||
      std::ranges::any_of(campaign.templates,
                          [&](const SideFile& file) { return holds_policy(campaign, file); });
  const std::string value =
      gives_policy ? nvidia::kEnable : lasting_nvidia_switch(campaign.base).value;
  const std::string name(kNvidiaSwitchParameter);
  campaign.fixed[name] = {value, to_number(value)};
  campaign.origins[name] =
      value == nvidia_switch(campaign.base) ? Origin::base_file : Origin::fallback;
}

void check_options_apply(const Campaign& campaign) {
  require_gate(campaign, "qos_policy_file", "qos", "TRUE");
  require_gate(campaign, nvidia::kPolicyFile, nvidia::kSwitch, nvidia::kEnable);
  if (!campaign.site) return;
  if (campaign.by_policy && campaign.simulates()) {
    throw InputError(campaign.place("site.fabric.kind"),
                     "the packet model knows the standard CC parameters, and nothing of the policy "
                     "of NVIDIA's OpenSM");
  }
  const bool direct = campaign.site->subnet_manager.apply == ApplyMethod::direct;
  for (const std::string& name : campaign.parameter_names()) {
    if (direct && name.starts_with(kOptionPrefix)) {
      throw InputError(
          campaign.place(name),
          fmt::format("{} needs a restart of OpenSM, and the site says apply: direct", name));
    }
  }
  if (campaign.site->fabric.routes && sets(campaign, "routing_engine")) {
    throw InputError(
        campaign.place("opensm_routing_engine"),
        "the site's routes come from its dumps; drop fabric.routes to have OpenSM route");
  }
}

void require_deployable(std::optional<Dialect> dialect, bool by_policy) {
  if (!dialect || (dialect == Dialect::nvidia) == by_policy) return;
  throw InputError(
      "the base file is for {} OpenSM, which would ignore {}; pass another with --base",
      kDialects[*dialect], by_policy ? "NVIDIA's CC policy" : "the standard CC options");
}

std::optional<std::string> dialect_conflict(const Campaign& campaign) {
  const Site& site = campaign.required_site();
  const Site::SubnetManager& manager = site.subnet_manager;
  // A site's own OpenSM need not be the one on the PATH, so its config is the better witness.
  const bool settled = manager.control == Control::commands && campaign.base.dialect();
  if (settled || site.fabric.kind == FabricKind::model || manager.apply == ApplyMethod::direct) {
    return std::nullopt;
  }
  const auto found = dialect_of_binary(manager.binary);
  if (!found || found == campaign.dialect) return std::nullopt;
  return fmt::format(
      "{} is {} OpenSM, and would ignore the CC options of {}, which this site or campaign is "
      "written for; name the OpenSM that is meant under subnet_manager.binary",
      find_opensm(manager.binary).string(), kDialects[*found], kDialects[campaign.dialect]);
}

}  // namespace ibccsweep
