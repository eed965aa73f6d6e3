#include "operate/tune/tuned_fabric.hpp"

#include "campaign/yaml/loader.hpp"
#include "campaign/yaml/site_reader.hpp"
#include "cc/registry/registry.hpp"
#include "fabric/emulator/emulator.hpp"
#include "fabric/mad/subnet.hpp"
#include "fabric/opensm/site_commands.hpp"
#include "fabric/restore/fabric_lock.hpp"
#include "formats/provenance.hpp"
#include "operate/tune/constants.hpp"
#include "operate/wanted_cc.hpp"
#include "support/secrets.hpp"
#include "sweep/checks/site_checks.hpp"
#include "topology/dump.hpp"
#include "topology/generation.hpp"
#include "topology/shortest_paths.hpp"

namespace ibccsweep::tuning {
namespace {

constexpr const char* kTopologyFile = "model.topo";
constexpr const char* kRoutesFile = "model.lfts";

bool is_site_file(const std::string& source) {
  static const Pattern key(R"((?im)^([^#\n]*[{,])?\s*["']?fabric["']?\s*:(\s|$|\{))");
  return !source.starts_with('{') && key.search(load_source(source)->text());
}

ConfigFile read_base(const Path& path) {
  const Source source = load_source(path);
  if (is_trial_config(source->text())) {
    throw InputError("{} is a trial's config; let that run end, or run `ibccsweep restore`",
                     path.string());
  }
  ConfigFile base(source);
  if (base.is_something_else()) throw InputError("{} is not an opensm.conf", path.string());
  return base;
}

std::string modelled_options_of(const ConfigFile& base) {
  std::string lines;
  for (const auto& [key, value] : base.options()) {
    const bool is_modelled = is_about_cc(key) || key.starts_with("qos") || key == "max_op_vls";
    if (is_modelled && !is_secret_option(key)) lines += fmt::format("{} {}\n", key, value);
  }
  return lines;
}

/// The measurement would find that out only after all of the simulation.
void require_site_hosts(const Strings& hosts, const Site& site) {
  for (const std::string& host : hosts) {
    if (contains(site.excluded, host)) {
      throw InputError("--hosts names {}, which the site excludes", printable(host));
    }
    if (site.hosts.empty() || contains(site.hosts, host)) continue;
    throw InputError("--hosts names {}, which is not among the site's hosts{}", printable(host),
                     did_you_mean(host, site.hosts));
  }
}

/// A dump would call a cable of unknown rate SDR.
Topology with_usual_rates(Topology topology, Strings& assumptions) {
  const LinkRate usual = topology.usual_rate();
  std::size_t ends = 0;
  for (Node& node : topology.nodes) {
    for (Port& port : node.ports) {
      if (port.peer && !port.rate) ++ends;
      port.rate = port.rate.value_or(usual);
    }
  }
  if (ends > 0) {
    assumptions.push_back(fmt::format("The rate of {} is unknown, and taken to be {}.",
                                      counted((ends + 1) / 2, "cable"), usual.text()));
  }
  return topology;
}

/// The file is an opensm.conf, or a policy alone.
RivalConfig read_rival(const Path& path, const Mechanism& mechanism) {
  const Source source = load_source(path);
  const ConfigFile config(source);
  if (config.is_something_else() && mechanism.has_policy_file()) {
    SweepPlan plan{.basis = {.policy = source->bytes()}, .policy_file = load_policy(path)};
    mechanism.complete(plan);  // This names the file and the line of any fault in the policy.
    if (!plan.fixed.empty()) return {path.string(), mechanism.writer.configure({}, plan.basis)};
  }
  if (config.is_something_else() || config.options().empty()) {
    throw InputError("{} is not an opensm.conf", path.string());
  }
  // A config that was copied from elsewhere has its policy beside it, and not where it says.
  auto policy = mechanism.policy_named_by(config);
  if (policy && !exists(*policy) && exists(path.parent_path() / policy->filename())) {
    policy = path.parent_path() / policy->filename();
  }
  const WantedCc wanted(config, mechanism, policy);
  if (!wanted.is_on) return {path.string(), mechanism.writer.configure_off()};
  if (wanted.mechanism != &mechanism) {
    throw InputError("{} sets {}, and this fabric is tuned for {}", path.string(),
                     wanted.mechanism->label, mechanism.label);
  }
  for (const ExpectedState expected = wanted.expected(); const Gap& gap : expected.gaps) {
    if (gap.rules_out_model) {
      throw InputError("{}: {} So `tune` cannot weigh it.", path.string(), gap.sentence);
    }
  }
  return {path.string(), wanted.cc};
}

}  // namespace

Strings tunable_mechanisms() {
  Strings names;
  for (const Mechanism* each : mechanisms()) {
    if (each->search.tuning_space != nullptr) names.emplace_back(each->name);
  }
  return names;
}

TunedFabric::TunedFabric(const FabricOptions& given, const Path& directory) {
  if (given.hosts && given.hosts->empty()) throw InputError("--hosts names no host");
  if (given.storage && given.storage->empty()) throw InputError("--storage names no host");
  std::optional<Campaign> site;
  if (is_site_file(given.source)) {
    site = load_campaign_or_site({.campaign = given.source, .base = given.base});
  } else {
    topology_ = load_topology(given.source);
  }
  FabricOptions options = site ? read_site(given, *site, directory) : given;
  if (options.traffic && !options.storage) {
    // The campaign may have been written for another fabric than the one that is tuned.
    const HostIndex index(topology_, site_.ports);
    Strings servers = TrafficFile::storage_of(*options.traffic);
    std::erase_if(servers, [&](const std::string& host) { return index.find(host).empty(); });
    if (!servers.empty()) options.storage = std::move(servers);
  }
  topology_ = with_usual_rates(std::move(topology_), assumptions_);
  const ConfigFile base = options.base ? read_base(*options.base) : ConfigFile();
  present_settings_ = modelled_options_of(base);
  warnings_ = base.warnings();

  roles_.emplace(topology_, HostRoles::Given{site_.ports, options.hosts, options.storage,
                                             measured_site_.has_value()});
  assumptions_.insert(assumptions_.begin(), roles_->assumptions.begin(), roles_->assumptions.end());
  choose_mechanism(options, base);
  space_ = mechanism_->tuning_space(
      {roles_->link, static_cast<unsigned>(std::min(roles_->host_count(), kWideHotspot))});
  look_at_switches(options.mechanism.has_value());
  const Values policy = look_at_policy(options.policy, base);
  for (const std::string& path : options.against) {
    if (std::ranges::count(rivals_, path, &RivalConfig::name) == 0) {
      rivals_.push_back(read_rival(path, *mechanism_));
    }
  }
  ScenarioBuilder::Devices devices = guess_devices(site, base);
  if (!options.base) {
    assumptions_.push_back(fmt::format(
        "{}, and OpenSM has its default options; --base names your opensm.conf.",
        options.policy ? "CC runs under " + options.policy->string() : "CC is off now"));
  }

  make_files(options);
  if (!routes_) routes_ = minhop_routes(topology_);
  if (options.traffic) {
    Site known = site_;
    known.fabric = {.kind = FabricKind::model,
                    .topology = std::make_shared<const Topology>(topology_),
                    .model = devices.model};
    known.storage = options.storage.value_or(Strings());
    if (!changes_hardware_) known.hosts.clear();
    own_traffic_.emplace(*options.traffic, known, *routes_, *roles_);
    std::ranges::copy(own_traffic_->notes(), std::back_inserter(warnings_));
  }
  devices.storage_level = look_at_qos(base, policy);
  builder_.emplace(*roles_, topology_, *routes_, std::move(devices));
  look_for_obstacle();
}

FabricOptions TunedFabric::read_site(FabricOptions options, const Campaign& site,
                                     const Path& directory) {
  site_ = site.required_site();
  changes_hardware_ = site_.fabric.is_attached();
  if (site_.fabric.has_devices()) {
    measured_site_ = absolute(site.site_source ? site.site_source->path() : Path(options.source));
  }
  if ((options.base || options.policy) && measured_site_) {
    throw InputError("{} is for a dump; a site names its own config",
                     options.base ? "--base" : "--policy");
  }
  if (site.sweep.base_is_unread) {
    throw InputError("cannot read {}; run as root",
                     site_.subnet_manager.base_config.value_or("").string());
  }
  require_site_hosts(options.hosts.value_or(Strings()), site_);
  if (!options.hosts && !site_.hosts.empty()) options.hosts = site_.hosts;
  if (!options.hosts && changes_hardware_) {
    throw InputError(
        "tune sends traffic on this site; name the hosts that may take part, under its key hosts "
        "or with --hosts");
  }
  if (changes_hardware_ && site_.hosts.empty()) site_.hosts = *options.hosts;
  if (!options.storage && !site_.storage.empty()) options.storage = site_.storage;
  options.base = site.sweep.base_path;
  if (!options.policy && site.sweep.policy_file) options.policy = site.sweep.policy_file->path();
  discover_fabric(site, directory);
  return options;
}

std::vector<Scenario> TunedFabric::scenarios(const ScenarioBuilder& builder) const {
  if (!own_traffic_) return builder.built_in();
  std::vector<Scenario> all = own_traffic_->scenarios(builder.devices());
  const auto is_taken = [&](const std::string& name) {
    return std::ranges::any_of(all, [&](const Scenario& other) {
      return other.name == name || std::ranges::count(other.measures, name, &Measure::name) > 0;
    });
  };
  for (Scenario& guard : builder.built_in()) {
    while (is_taken(guard.name)) guard.name.insert(0, "guard_");
    for (Measure& measure : guard.measures) {
      measure.is_target = false;
      while (is_taken(measure.name)) measure.name.insert(0, "guard_");
    }
    all.push_back(std::move(guard));
  }
  return all;
}

void TunedFabric::look_for_obstacle() {
  if (obstacle_to_cc_ && !storage_level_) {
    obstacle_ = obstacle_to_cc_;
  } else if (roles().host_count() < 2) {
    obstacle_ =
        "With fewer than two hosts that run jobs and can reach each other, no remedy can be tested "
        "for harm.";
  } else if (std::ranges::any_of(scenarios(builder()), &Scenario::has_target)) {
    return;
  } else if (roles().leaves.size() < 2) {
    obstacle_ = "All hosts are on one switch, so a hotspot holds up no flow between other hosts.";
  } else {
    obstacle_ =
        "CC has no victim to free among these hosts. That takes two flows which leave one switch "
        "by the same link: one to a hotspot of two senders or more, and one to another host.";
  }
  if (roles().has_unused_rails) {
    *obstacle_ += " This holds only for traffic that stays on its rail.";
  }
}

void TunedFabric::discover_fabric(const Campaign& site, const Path& directory) {
  const Site::Fabric& fabric = site.required_site().fabric;
  if (!changes_hardware_) {
    topology_ = *fabric.topology;
    if (fabric.routes) routes_ = *fabric.routes;
    return;
  }
  if (exists(directory / kSiteFile)) {  // a tuning that is resumed keeps its view of the fabric
    topology_ = read_dump(load_source(directory / kTopologyFile));
    if (exists(directory / kRoutesFile)) {
      routes_ = read_route_dumps(topology_, {load_source(directory / kRoutesFile)});
    }
    return;
  }
  const MadPort port(local_attachment(fabric.device, fabric.port), keys_for(site));
  const Subnet subnet = discover(port);
  const auto emulated = emulated_topology();  // which has the rates that ibsim lacks
  topology_ = emulated ? read_dump(load_source(*emulated)) : subnet.topology;
  if (subnet.active) routes_ = read_routes(port, subnet).carried_over(subnet.topology, topology_);
}

void TunedFabric::choose_mechanism(const FabricOptions& options, const ConfigFile& base) {
  if (const auto& name = options.mechanism) {
    if (!contains(tunable_mechanisms(), lower(*name))) {
      throw InputError("--mechanism is {}, not \"{}\"", join(tunable_mechanisms(), " or "),
                       printable(*name));
    }
    mechanism_ = mechanism_named(lower(*name));
    mechanism_->require_dialect(base.dialect());
    return;
  }
  const Mechanism& of_switches =
      usual_mechanism(options.policy ? kNvidiaOpenSm : dialect_for(topology_));
  mechanism_ = &mechanism_set_by(base, of_switches);
  assumptions_.push_back(
      fmt::format("The fabric does {}, going by its {}. Use --mechanism to choose another.",
                  mechanism_->label, base.dialect() != nullptr ? "opensm.conf" : "switches"));
  if (of_switches.has_policy_file() && !mechanism_->has_policy_file()) {
    assumptions_.push_back(
        fmt::format("These switches act on {}. That is not known: their maker documents only {} "
                    "for them, under {} OpenSM.",
                    mechanism_->label, of_switches.label, of_switches.dialect->name));
  }
}

void TunedFabric::look_at_switches(bool is_mechanism_forced) {
  if (const auto planes = describe_planes(topology_)) assumptions_.push_back(*planes);
  const auto unmarking = switches_that_cannot_mark(topology_, mechanism_->generation);
  if (unmarking.empty()) return;
  const std::string sentence = describe_unmarking_switches(topology_, unmarking);
  if (unmarking.size() < topology_.count_end_ports(NodeType::switch_node)) {
    assumptions_.push_back(sentence);
  } else if (is_mechanism_forced) {
    model_site_.fabric.model.all_switches_mark = true;
    assumptions_.emplace_back(
        "All switches mark packets, as --mechanism asks. By NVIDIA's firmware notes, none of them "
        "can.");
  } else {
    obstacle_to_cc_ = sentence + " To tune them all the same, pass --mechanism.";
  }
}

/// Today's settings and every candidate's are made from the site's policy.
Values TunedFabric::look_at_policy(const std::optional<Path>& given, const ConfigFile& base) {
  if (!mechanism_->has_policy_file()) {
    if (given && !measured_site_) {
      throw InputError("--policy is for DCQCN, and this fabric is tuned for {}", mechanism_->label);
    }
    return {};
  }
  const auto path = given ? given : mechanism_->policy_named_by(base);
  const WantedCc today(base, *mechanism_, path);
  CcConfig cc = today.cc;
  if (!today.is_on && path && (given || exists(*path))) {
    SweepPlan plan{.policy_file = load_policy(*path)};
    plan.basis.policy = plan.policy_file->bytes();
    mechanism_->complete(plan);  // This names the file and the line of any fault in the policy.
    cc = mechanism_->writer.configure({}, plan.basis);
  }
  for (const SideFile& file : cc.files) present_settings_ += file.text;
  const ExpectedState expected = cc.expected.value_or(ExpectedState());
  for (const Gap& gap : expected.gaps) {
    if (gap.rules_out_model) {
      throw InputError("{}: {} So `tune` can say nothing of this fabric's rates.",
                       path.value_or("").string(), gap.sentence);
    }
    assumptions_.push_back(gap.sentence);
  }
  return mechanism_->values_under(cc);
}

ScenarioBuilder::Devices TunedFabric::guess_devices(const std::optional<Campaign>& site,
                                                    const ConfigFile& base) {
  const auto is_stated = [&](std::string_view key) {
    return site && site->places.contains(fmt::format("site.fabric.model.{}", key));
  };
  Assumptions& model = model_site_.fabric.model;
  const Assumptions usual = model;
  if (site) model = site_.fabric.model;
  std::tie(model.window, model.longest_window, model.warmup) =
      std::tie(usual.window, usual.longest_window, usual.warmup);
  model.all_switches_mark = model.all_switches_mark || usual.all_switches_mark;
  if (!is_stated("routing")) {
    const auto [is_adaptive, sentence] = site && measured_site_
                                             ? routing_of(*site, topology_)
                                             : find_routing(topology_, base, nullptr);
    const char* tables = routes_
                             ? " They are those in the switches' tables."
                             : " They are taken to be as OpenSM's engine minhop would make them.";
    assumptions_.push_back(sentence + (is_adaptive ? "" : tables));
    model.routing = is_adaptive ? RoutingKind::adaptive : RoutingKind::by_tables;
  }

  ScenarioBuilder::Devices devices{.model = model, .slowness = space_.slowness};
  const auto doubt = [&](std::string_view key, std::initializer_list<Guess> guesses) {
    if (!is_stated(key)) devices.guesses.insert(devices.guesses.end(), guesses);
  };
  doubt("buffer", {Guess::half_buffer, Guess::double_buffer});
  doubt("threshold_scale", {Guess::early_marks, Guess::late_marks});
  doubt("receive_gbps", {Guess::slow_hosts});
  if (model.routing == RoutingKind::adaptive) doubt("routing", {Guess::static_routes});
  assumptions_.push_back(fmt::format("The MTU is {}, and each switch port has {} KiB of buffer{}.",
                                     grouped(model.mtu), model.buffer_bytes >> 10,
                                     is_stated("buffer")
                                         ? ", as the site says"
                                         : ". Attacks also try half and twice that buffer"));
  return devices;
}

unsigned TunedFabric::look_at_qos(const ConfigFile& base, const Values& policy) {
  if (roles_->storage.empty()) return 0;
  const auto path = qos_policy_of(base);
  const auto qos_policy = path ? try_read_file(*path) : "";
  present_settings_ += qos_policy.value_or("");
  std::vector<Guid> ports;
  for (const PortRef port : roles_->storage_ports) ports.push_back(topology_.port(port).guid);
  if (const auto rule = StorageRule::in(qos_policy.value_or(""))) {
    assumptions_.push_back(
        fmt::format("Storage has SL {} already, by the QoS policy.", rule->level));
    if (std::ranges::all_of(ports, [&](Guid port) { return contains(rule->ports, port); })) {
      return rule->level;
    }
    throw InputError(
        "{} gives only some of the storage servers an SL of their own; roll that deploy back "
        "before you tune for all of them, or name only those with --storage",
        path.value_or("").string());
  }
  if (path) {
    assumptions_.emplace_back(
        "Jobs and storage share SL 0 today. The rules of the site's QoS policy are kept, but not "
        "simulated, so check that none of them moves storage already.");
  }
  std::set<unsigned> taken = own_traffic_ ? own_traffic_->levels() : std::set<unsigned>();
  if (const auto notices = find_in(policy, space_.notice_level_parameter)) {
    taken.insert(static_cast<unsigned>(notices->number.value_or(0)));
  }
  try {
    if (!qos_policy) {
      throw Error("the site's QoS policy {} cannot be read, and its rules would be lost.",
                  path.value_or("").string());
    }
    storage_level_ = StorageLevel::plan(base, *qos_policy, ports, std::move(taken));
  } catch (const Error& error) {
    warnings_.push_back(
        fmt::format("A service level for storage was not weighed, because {}", error.what()));
  }
  return 0;
}

void TunedFabric::make_files(const FabricOptions& options) {
  ModelFiles named{kTopologyFile};
  files_[kTopologyFile] = write_dump(topology_);
  if (routes_) files_[named.routes.emplace(kRoutesFile)] = write_route_dump(topology_, *routes_);
  model_site_.subnet_manager.base_config = options.base;
  model_site_.fabric.exempt = site_.fabric.exempt;
  model_site_.ports = site_.ports;
  for (const HostRoles::Host& server : roles_->storage) model_site_.storage.push_back(server.name);
  if (mechanism_->has_policy_file()) named.base_policy = options.policy;
  files_[kSiteFile] = to_yaml(model_site_, named);
}

}  // namespace ibccsweep::tuning
