#include "operate/tune/tuned_fabric.hpp"

#include "campaign/yaml/loader.hpp"
#include "campaign/yaml/site_reader.hpp"
#include "cc/registry/registry.hpp"
#include "fabric/emulator/emulator.hpp"
#include "fabric/mad/subnet.hpp"
#include "fabric/opensm/site_commands.hpp"
#include "fabric/restore/fabric_lock.hpp"
#include "formats/provenance.hpp"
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

std::string cc_options_of(const ConfigFile& base) {
  std::string lines;
  for (const auto& [key, value] : base.options()) {
    if (is_about_cc(key) && !is_secret_option(key)) lines += fmt::format("{} {}\n", key, value);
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

}  // namespace

Strings tunable_mechanisms() {
  Strings names;
  for (const Mechanism* each : mechanisms()) {
    if (each->search.tuning_space != nullptr) names.emplace_back(each->name);
  }
  return names;
}

TunedFabric::TunedFabric(const FabricOptions& options, const Path& directory) {
  std::optional<Campaign> site;
  std::optional<Path> base_path = options.base;
  std::optional<Strings> hosts = options.hosts;
  if (hosts && hosts->empty()) throw InputError("--hosts names no host");
  if (is_site_file(options.source)) {
    site = load_campaign_or_site({.campaign = options.source, .base = options.base});
    const Site& keys = site->required_site();
    changes_hardware_ = keys.fabric.is_attached();
    if (keys.fabric.has_devices()) {
      measured_site_ =
          absolute(site->site_source ? site->site_source->path() : Path(options.source));
    }
    if (options.base && measured_site_) {
      throw InputError("--base is for a dump; a site names its own config");
    }
    if (site->sweep.base_is_unread) {
      throw InputError("cannot read {}; run as root",
                       keys.subnet_manager.base_config.value_or("").string());
    }
    require_site_hosts(hosts.value_or(Strings()), keys);
    if (!hosts && !keys.hosts.empty()) hosts = keys.hosts;
    if (!hosts && changes_hardware_) {
      throw InputError(
          "tune sends traffic on this site; name the hosts that may take part, under its key hosts "
          "or with --hosts");
    }
    base_path = site->sweep.base_path;
    discover_fabric(*site, directory);
  } else {
    topology_ = load_topology(options.source);
  }
  topology_ = with_usual_rates(std::move(topology_), assumptions_);
  const ConfigFile base = base_path ? read_base(*base_path) : ConfigFile();
  cc_options_ = cc_options_of(base);
  warnings_ = base.warnings();

  roles_.emplace(topology_, site ? site->required_site().ports : GivenPorts(), hosts);
  assumptions_.insert(assumptions_.begin(), roles_->assumptions.begin(), roles_->assumptions.end());
  choose_mechanism(options.mechanism, base);
  look_at_switches(options.mechanism.has_value());
  look_at_policy(site, base);
  Assumptions& model = model_site_.fabric.model;
  model.routing = choose_routing(site, base);
  assumptions_.push_back(
      fmt::format("Each switch port has {} KiB of buffer.", model.buffer_bytes >> 10));
  if (!base_path) {
    assumptions_.emplace_back(
        "CC is off now, and OpenSM has its default options; --base names your opensm.conf.");
  }

  make_files(site, base_path);
  if (!routes_) routes_ = minhop_routes(topology_);
  builder_.emplace(*roles_, topology_, *routes_, model, !measured_site_);
  look_for_obstacle();
}

void TunedFabric::look_for_obstacle() {
  if (roles().leaves.size() < 2) {
    obstacle_ =
        roles().host_count() < 2
            ? "With fewer than two hosts that can reach each other, nothing can congest."
            : "All hosts are on one switch, so a hotspot holds up no flow between other hosts.";
  } else if (scenarios().hotspots().empty()) {
    obstacle_ =
        "CC has no victim to free among these hosts. That takes two flows which leave one switch "
        "by the same link: "
        "one to a hotspot of two senders or more, and one to another host.";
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

void TunedFabric::choose_mechanism(const std::optional<std::string>& name, const ConfigFile& base) {
  if (name) {
    if (!contains(tunable_mechanisms(), lower(*name))) {
      throw InputError("--mechanism is {}, not \"{}\"", join(tunable_mechanisms(), " or "),
                       printable(*name));
    }
    mechanism_ = mechanism_named(lower(*name));
    mechanism_->require_dialect(base.dialect());
    return;
  }
  const Mechanism& of_switches = usual_mechanism(dialect_for(topology_));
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
    obstacle_ = sentence + " To tune them all the same, pass --mechanism.";
  }
}

/// Today's settings and every candidate's are made from the site's policy.
void TunedFabric::look_at_policy(const std::optional<Campaign>& site, const ConfigFile& base) {
  if (!mechanism_->has_policy_file()) return;
  const auto path = site && site->sweep.policy_file ? site->sweep.policy_file->path()
                                                    : mechanism_->policy_named_by(base);
  const WantedCc today(base, *mechanism_, path);
  ExpectedState expected = today.expected();
  if (!today.is_on && path && exists(*path)) {
    expected = mechanism_->writer.configure({}, {.policy = load_source(*path)->bytes()})
                   .expected.value_or(expected);
  }
  for (const Gap& gap : expected.gaps) {
    if (gap.rules_out_model) {
      throw InputError("{}: {} So `tune` can say nothing of this fabric's rates.",
                       path.value_or("").string(), gap.sentence);
    }
    assumptions_.push_back(gap.sentence);
  }
}

RoutingKind TunedFabric::choose_routing(const std::optional<Campaign>& site,
                                        const ConfigFile& base) {
  const auto [is_adaptive, sentence] = site && measured_site_
                                           ? routing_of(*site, topology_)
                                           : find_routing(topology_, base, nullptr);
  const char* tables = routes_ ? " They are those in the switches' tables."
                               : " They are taken to be as OpenSM's engine minhop would make them.";
  assumptions_.push_back(sentence + (is_adaptive ? "" : tables));
  return is_adaptive ? RoutingKind::adaptive : RoutingKind::by_tables;
}

void TunedFabric::make_files(const std::optional<Campaign>& site, const std::optional<Path>& base) {
  ModelFiles named{kTopologyFile};
  files_[kTopologyFile] = write_dump(topology_);
  if (routes_) files_[named.routes.emplace(kRoutesFile)] = write_route_dump(topology_, *routes_);
  model_site_.subnet_manager.base_config = base;
  if (site) {
    model_site_.fabric.exempt = site->required_site().fabric.exempt;
    model_site_.ports = site->required_site().ports;
    if (site->sweep.policy_file && mechanism_->has_policy_file()) {
      named.base_policy = site->sweep.policy_file->path();
    }
  }
  files_[kSiteFile] = to_yaml(model_site_, named);
}

TuningSpace TunedFabric::space(bool is_widened) const {
  const auto senders = static_cast<unsigned>(
      std::min<std::size_t>(roles_->host_count(), ScenarioBuilder::kWidestHotspot));
  return mechanism_->tuning_space({roles_->link, senders, is_widened});
}

}  // namespace ibccsweep::tuning
