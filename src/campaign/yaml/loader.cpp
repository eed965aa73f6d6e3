#include "campaign/yaml/loader.hpp"

#include <unistd.h>

#include <algorithm>

#include "campaign/yaml/readers.hpp"
#include "formats/routing.hpp"
#include "topology/dump.hpp"

namespace ibccsweep {
namespace {

constexpr std::uint64_t kFormatVersion = 1;

void check_version(const Yaml& root) {
  const auto version = root.find("version");
  if (!version || version->integer(0, 1'000'000) == kFormatVersion) return;
  version->fail("this file has version {}, but this ibccsweep reads only version {}",
                version->text(), kFormatVersion);
}

std::optional<Yaml> find_site(const Yaml& root, const CampaignFiles& files, Campaign& campaign) {
  auto site = root.find("site");
  if (files.site) {
    campaign.site_source = load_source(*files.site);
  } else if (site && !site->is_map()) {
    campaign.site_source = site->source();
  }
  if (campaign.site_source) site = Yaml::parse(campaign.site_source);
  return site;
}

void read_base(const Yaml& site, const CampaignFiles& files, Campaign& campaign) {
  Source source;
  if (files.base) {
    source = load_source(*files.base);
  } else if (campaign.site && campaign.site->subnet_manager.base_config) {
    const bool live = campaign.site->subnet_manager.control == Control::commands;
    const Yaml name = site.at("subnet_manager").at(live ? "config" : "base_config");
    if (live && files.live_config_optional && ::access(name.path().c_str(), R_OK) != 0) return;
    source = name.source();
  } else {
    return;
  }
  campaign.sweep.base = ConfigFile(source);
  campaign.sweep.base_path = source->path();
}

Strings placeholders_of(const Campaign& campaign) {
  Strings names = campaign.sweep.parameter_names();
  names.insert(names.end(),
               {"config", "point", "baseline", "repeat", "trial", "trial_dir", "campaign_dir"});
  return names;
}

void read_workloads(const Yaml& list, Campaign& campaign) {
  const Strings placeholders = placeholders_of(campaign);
  Strings names;
  for (const Yaml& item : list.items()) {
    const Workload& workload = campaign.workloads.emplace_back(
        read_workload(item, placeholders, campaign.site ? &*campaign.site : nullptr));
    if (contains(names, workload.name)) {
      item.at("name").fail("two workloads are called {}", workload.name);
    }
    names.push_back(workload.name);
  }
  for (const Yaml& item : list.items()) {
    const auto other = item.find("alongside");
    if (!other) continue;
    const auto target = std::ranges::find(campaign.workloads, other->name(), &Workload::name);
    if (target == campaign.workloads.end() || target->alongside) {
      other->fail("alongside must name a workload that is not itself alongside another{}",
                  target == campaign.workloads.end() ? did_you_mean(other->name(), names) : "");
    }
  }
}

/// A site that is read on its own has no `placeholders`. Values that use any are then left out,
/// because only the site's campaigns define those variables.
void read_site_templates(const Yaml& site, const std::optional<Strings>& placeholders,
                         Campaign& campaign) {
  const auto read = [&](const Yaml& yaml) -> std::optional<Template> {
    if (!placeholders && yaml.text().find("{{") != std::string::npos) return std::nullopt;
    return yaml.check([&] { return Template(yaml.text(), placeholders.value_or(Strings())); });
  };
  SiteTemplates& templates = campaign.site_templates;
  if (const auto verify = site.section("subnet_manager").find("verify")) {
    for (const Yaml& item : verify->arguments()) {
      templates.verify.push_back(read(item).value_or(Template()));
    }
  }
  const Yaml launcher = site.section("launcher");
  for (const Yaml env = launcher.section("env"); const Yaml& entry : env.entries()) {
    if (auto value = read(entry)) templates.launcher_environment[variable_name(entry)] = *value;
  }
  if (const auto modules = launcher.find("modules")) {
    for (const Yaml& item : modules->items()) {
      if (auto name = read(item)) templates.modules.push_back(*name);
    }
  }
  if (const Yaml traffic = site.section("traffic"); traffic.is_map()) {
    if (const auto program = traffic.find("program")) templates.traffic_program = read(*program);
  }
}

void read_hooks(const Yaml& hooks, Campaign& campaign) {
  hooks.allow(join(kHooks.names, " "));
  for (const Yaml& entry : hooks.entries()) {
    campaign.hooks[kHooks.parse("hook", entry.key())] =
        read_arguments(entry, placeholders_of(campaign));
  }
}

/// Tries each value of each axis in the keys of flows that are swept.
void check_flows(const Campaign& campaign, const Workload& workload) {
  const auto check = [&](const Lookup& placeholders) {
    const TrafficPlan plan = workload.traffic(placeholders);
    if (!campaign.launches(workload)) return;
    located(workload.where,
            [&] { check_limits(campaign.required_site().traffic.kind, plan.groups); });
  };
  const Lookup first = campaign.sample_placeholders();
  check(first);
  if (workload.swept_shapes.empty()) return;
  for (const Axis& axis : campaign.sweep.space.axes()) {
    for (const Value& value : axis.values) {
      check([&](const std::string& name) { return name == axis.name ? value : first(name); });
    }
  }
}

/// The emulator carries no data, so a rehearsal puts its flows through the packet model.
void prepare_rehearsal(const CampaignFiles& files, Site& site) {
  site.rehearses_flows = site.rehearsal && site.fabric.is_attached() && files.emulated_topology;
  if (!site.rehearses_flows) return;
  site.fabric.topology =
      std::make_shared<const Topology>(read_dump(load_source(*files.emulated_topology)));
  site.fabric.hidden_devices = hidden_devices_of(*files.emulated_topology);
}

bool has_flows(const Yaml& root) {
  const auto workloads = root.find("workloads");
  return workloads && std::ranges::any_of(workloads->items(), [](const Yaml& workload) {
           return workload.find("flows") || workload.find("pattern");
         });
}

/// The model routes as the site's config says, unless the site or a swept option decides that.
void adopt_routing_of_base(const Yaml& site, Campaign& campaign) {
  Site::Fabric& fabric = campaign.site->fabric;
  if (!campaign.site->simulates_flows() || site.at("fabric").section("model").find("routing") ||
      campaign.sweep.sets_option("routing_engine") ||
      !find_routing(*fabric.topology, campaign.sweep.base, &kUpstreamOpenSm).is_adaptive) {
    return;
  }
  fabric.model.routing = RoutingKind::adaptive;
}

/// Adds to the definition what the model has inferred, because that changes its numbers too.
void define_conclusions(Campaign& campaign) {
  const auto inherits_routing = [&](const Workload& workload) {
    return workload.has_flows() &&
           !campaign.definition.contains(fmt::format("workloads.{}.model.routing", workload.name));
  };
  if (campaign.simulates() && campaign.site->fabric.model.routing == RoutingKind::adaptive &&
      std::ranges::any_of(campaign.workloads, inherits_routing)) {
    campaign.definition.try_emplace("site.fabric.model.routing", "adaptive");
  }
  if (campaign.has_unmarking_switches()) {
    campaign.definition["site.fabric.model.all_switches_mark"] = "false";
  }
}

bool is_campaign(const Yaml& root) {
  return root.is_map() && (root.find("site") || root.find("workloads"));
}

/// Parses a campaign or site file. A topology dump is often given by mistake, and gets its own
/// error.
Yaml parse_file(const Source& source) {
  static const Pattern node(R"re((?m)^(?:Switch|Ca)\s+\d+\s+"[SH]-[0-9a-f]{16}")re");
  if (!node.search(source->text())) return Yaml::parse(source);
  throw InputError(Location{source},
                   "this is a topology dump, not a campaign or site file; `tune` and `init` take a "
                   "dump, and `ibccsweep init hardware` writes a site file to edit");
}

/// The first step of making a campaign: its site, base file, mechanism and policy.
Yaml read_starting_point(const Yaml& root, const CampaignFiles& files, bool sends_flows,
                         Campaign& campaign) {
  Yaml site;
  if (auto found = find_site(root, files, campaign)) {
    site = std::move(*found);
    check_version(site);
    campaign.site = read_site(site);
    if (sends_flows) prepare_rehearsal(files, *campaign.site);
  }
  read_base(site, files, campaign);
  campaign.sweep.base_is_unread =
      campaign.site && campaign.site->subnet_manager.base_config && !campaign.sweep.base_path;
  campaign.mechanism = files.mechanism;
  read_mechanism(root, site, files.emulated_topology.has_value(), campaign);
  read_base_policy(site, files.live_config_optional, campaign);
  return site;
}

/// The step after the sweep: those parts of the site that depend on the campaign's parameters.
void read_rest_of_site(const Yaml& root, const Yaml& site, bool is_on_its_own, Campaign& campaign) {
  if (const auto templates = site.section("subnet_manager").find("files")) {
    read_files(*templates, is_on_its_own, campaign);
  }
  campaign.mechanism->rules.adapt_to_files(campaign.sweep, placeholders_in_traffic(root, site));
  if (!campaign.site) return;
  adopt_routing_of_base(site, campaign);
  read_site_templates(site, is_on_its_own ? std::nullopt : std::optional(placeholders_of(campaign)),
                      campaign);
}

/// The last step: the checks of the whole, and its definition.
void conclude(const Yaml& root, const Yaml& site, Campaign& campaign) {
  for (const Workload& workload : campaign.workloads) {
    if (workload.has_flows()) check_flows(campaign, workload);
  }
  define(root, site, campaign);
  define_conclusions(campaign);
  if (!root.is_null()) check_options_apply(campaign);
}

Campaign load(const Source& source, const Yaml& root, const CampaignFiles& files) {
  Campaign campaign{.name = files.campaign.stem(), .source = source, .sweep = {.file = source}};
  if (const auto name = root.find("name")) campaign.name = name->text();
  const auto site = read_starting_point(root, files, has_flows(root), campaign);
  read_sweep(root, campaign);
  read_rest_of_site(root, site, root.is_null(), campaign);
  if (const auto workloads = root.find("workloads")) read_workloads(*workloads, campaign);
  if (const auto hooks = root.find("hooks")) read_hooks(*hooks, campaign);
  read_goals(root, campaign);
  conclude(root, site, campaign);
  return campaign;
}

}  // namespace

Campaign load_campaign(const CampaignFiles& files) {
  const Source source = load_source(files.campaign);
  const Yaml root = parse_file(source);
  check_version(root);
  if (root.is_null()) root.fail("the file is empty");
  if (const auto fabric = root.find("fabric")) {
    fabric->fail_at_key(
        "fabric belongs to a site, and this file is read as a campaign; put it under site");
  }
  root.allow(
      "version name site mechanism settings sweep together where workloads repeats baselines "
      "objective search expect hooks",
      "x-");  // a home for YAML anchors
  return load(source, root, files);
}

Campaign build_campaign(const CampaignFiles& files,
                        const std::function<CampaignNotes(Campaign&)>& fill) {
  const Source unwritten = make_source(files.campaign, "");
  Campaign campaign{.source = unwritten, .sweep = {.file = unwritten}};
  const auto site = read_starting_point(Yaml(), files, true, campaign);
  const CampaignNotes notes = fill(campaign);
  read_rest_of_site(Yaml(), site, false, campaign);
  campaign.source = make_source(files.campaign, to_yaml(campaign, notes));
  // The definition is that of the record, so that `run` can go on from the record too.
  conclude(Yaml::parse(campaign.source), site, campaign);
  return campaign;
}

Site load_site(const Path& file) {
  Campaign campaign{.source = load_source(file)};
  const Yaml root = parse_file(campaign.source);
  if (const auto site = is_campaign(root) ? find_site(root, {}, campaign) : root) {
    check_version(*site);
    campaign.site = read_site(*site);
  }
  return campaign.required_site();
}

Campaign load_campaign_or_site(CampaignFiles files) {
  files.live_config_optional = true;
  const Source source = load_source(files.campaign);
  if (is_campaign(parse_file(source)) || files.site) return load_campaign(files);
  files.site = files.campaign;
  return load(source, Yaml(), files);
}

}  // namespace ibccsweep
