#include "sweep/checks/site_checks.hpp"

#include <algorithm>

#include "fabric/opensm/binary.hpp"
#include "fabric/restore/fabric_lock.hpp"
#include "fabric/restore/restore_plan.hpp"
#include "fabric/restore/site_keys.hpp"
#include "support/log.hpp"
#include "topology/generation.hpp"

namespace ibccsweep {
namespace {

constexpr std::size_t kLongestList = 20;
constexpr const char* kOtherReadBacks =
    ". If these ports do run this CC, ibccsweep misreads their answers: set "
    "subnet_manager.read_back to ibdiagnet or to none (a verify command can then check instead), "
    "and please report it with the file from `doctor --probe FILE`";

Finding check_master(const Site& site, const LocalPort& local,
                     const std::vector<Manager>& managers) {
  const auto failure = [](std::string text) {
    return Finding{"master", Verdict::failure, std::move(text)};
  };
  const auto master = std::ranges::find(managers, ManagerState::master, &Manager::state);
  if (master != managers.end() && master->port.is_switch() && master->port.guid != local.guid) {
    return failure(
        fmt::format("the master subnet manager runs in the switch {}, where it offers no CC and "
                    "ibccsweep cannot run. Start OpenSM on this host, and describe it under "
                    "subnet_manager with control: commands. Then turn off the switch's subnet "
                    "manager, with `no ib sm` in MLNX-OS, so that OpenSM takes over",
                    master->port.name()));
  }
  if (site.subnet_manager.control == Control::managed) {
    if (managers.empty()) {
      return {"master", Verdict::ok, "the subnet has no manager, so a run starts its own"};
    }
    return failure(
        fmt::format("control: managed would start a second subnet manager beside the {}; stop that "
                    "one, or drive it from its own host with control: commands",
                    managers.front().text()));
  }
  if (master == managers.end()) {
    return failure(
        "the subnet has no master subnet manager; start the site's OpenSM, or use control: "
        "managed");
  }
  if (master->port.guid != local.guid) {
    return failure(fmt::format(
        "the master subnet manager is not on this host's {}, but on {}; run ibccsweep there, or "
        "set fabric.device and fabric.port if that is another port of this host",
        local.name(), master->port.name()));
  }
  return {"master", Verdict::ok,
          fmt::format("the master subnet manager is on our own port, with priority {}",
                      master->priority)};
}

Finding check_standbys(const Site& site, const std::vector<Manager>& managers) {
  Strings standbys;
  for (const Manager& manager : managers) {
    if (manager.state != ManagerState::master && manager.state != ManagerState::inactive) {
      standbys.push_back(manager.text());
    }
  }
  if (standbys.empty()) return {"standby", Verdict::ok, "none"};
  const std::string names = join_some(standbys, kLongestList);
  if (site.subnet_manager.apply == ApplyMethod::direct) {
    return {"standby", Verdict::ok,
            names + "; a standby is harmless here, because apply: direct restarts nothing"};
  }
  if (site.subnet_manager.allow_standby) {
    return {"standby", Verdict::warning, "a restart may hand the fabric to the " + names};
  }
  return {
      "standby", Verdict::failure,
      fmt::format("a restart, which every restore needs, could hand the fabric to the {}; stop it "
                  "for the window, use apply: direct, or set subnet_manager.allow_standby: true",
                  names)};
}

std::optional<Finding> check_command(std::string_view key, const Strings& command) {
  static const Pattern wildcard(R"(\bsystemctl .*opensm\S*[*?\[])");
  static const Pattern signals_unit(R"(\bsystemctl .*\bkill .*\bopensm(\.service)?( |$))");
  static const Pattern reaches_all(R"(\b(systemctl|pkill|killall) .*\bopensm(\.service)?( |$))");
  const std::string text = join(command, " ");
  const auto finding = [&](Verdict verdict, std::string_view problem) {
    return Finding{"commands", verdict, fmt::format("subnet_manager.{} {}", key, problem)};
  };
  if (wildcard.search(text)) {
    return finding(Verdict::failure,
                   "names units by a pattern, which may match the subnet managers of other "
                   "subnets; name this port's unit, such as opensm@{{port_guid}}");
  }
  if (signals_unit.search(text)) {
    return finding(Verdict::warning,
                   "signals the whole unit opensm. On RHEL and Rocky Linux that ends the unit's "
                   "shell loop and OpenSM with it, and on Debian it reaches nothing; signal the "
                   "opensm process, or use apply: restart");
  }
  if (reaches_all.search(text) && count_opensm_processes() > 1) {
    return finding(Verdict::warning,
                   "reaches every OpenSM on this host, and several are running; name this port's "
                   "unit, or use apply: direct");
  }
  return std::nullopt;
}

/// Returns why a port is unfit, in words that a list of ports can follow, or nothing if it is fit.
std::optional<std::string> find_unfitness(const FabricSnapshot::Entry& port, bool needs_routes,
                                          const PortProtocol::Requirement& requirement) {
  if (port.status != 0 && port.status != Mad::kUnsupported) {
    return fmt::format("CC MADs get {} for {} from", describe_status(port.status),
                       port.failed_part);
  }
  if (port.answer == Answer::refused) {
    return fmt::format("{} gets {}, so CC is unsupported on", port.failed_part,
                       describe_status(port.status));
  }
  if (port.answer == Answer::silent) {
    return "no answer to CC MADs (is cc_key in the base file the fabric's, or cc_key_enable "
           "missing?) from";
  }
  if (port.answer == Answer::unreachable) return "the subnet manager has given no route to";
  if (port.redirects && needs_routes) {
    return "only apply: direct follows a redirection of CC MADs, and OpenSM would get one from";
  }
  return requirement ? requirement(port.is_switch, port.abilities) : std::nullopt;
}

/// Whether switches of `generation` do the campaign's CC, and the words for that.
std::pair<Verdict, std::string_view> suitability(CcGeneration generation,
                                                 const Mechanism& mechanism) {
  const bool fits = generation == mechanism.generation;
  if (generation == CcGeneration::log_only) {
    return {Verdict::warning,
            "by NVIDIA's firmware notes these only log congestion and mark no packets, so no "
            "setting is likely to change the traffic"};
  }
  if (generation == CcGeneration::dcqcn) {
    if (fits) return {Verdict::ok, "these run NVIDIA's own CC, which its policy file sets"};
    return {Verdict::warning,
            "these run NVIDIA's own CC, which a policy file of NVIDIA's OpenSM sets (see "
            "`ibccsweep init dcqcn`); whether they act on the standard parameters is not known"};
  }
  if (generation == CcGeneration::standard) {
    if (fits) return {Verdict::ok, "these are of the generation that the standard CC is for"};
    return {Verdict::warning,
            "these are older than NVIDIA's own CC, so its policy file is unlikely to affect them"};
  }
  return {Verdict::ok,
          "we do not know this model of switch, so we cannot tell which kind of CC it supports"};
}

}  // namespace

std::size_t count_opensm_processes() {
  return std::ranges::count_if(std::filesystem::directory_iterator("/proc"), [](const auto& entry) {
    return try_read_file(entry.path() / "comm") == "opensm\n";
  });
}

RoutingFinding routing_of(const Campaign& campaign, const Topology& topology) {
  const Site& site = campaign.required_site();
  const Dialect* opensm = nullptr;
  if (!site.fabric.is_attached() || inside_emulator()) {
    opensm = &kUpstreamOpenSm;
  } else if (site.subnet_manager.binary) {
    opensm = dialect_of_binary(site.subnet_manager.binary);
  }
  return find_routing(topology, campaign.sweep.base, opensm);
}

Findings check_commands(const Site& site, const LocalPort& local) {
  const SiteCommands commands = commands_of(site.subnet_manager, local);
  Findings findings;
  if (site.subnet_manager.apply == ApplyMethod::direct || commands.restart.empty()) return findings;
  if (auto finding = check_command("restart", commands.restart)) findings.push_back(*finding);
  if (site.subnet_manager.apply == ApplyMethod::reload) {
    if (auto finding = check_command("reload", commands.reload)) findings.push_back(*finding);
  }
  if (findings.empty()) {
    findings.push_back({"commands", Verdict::ok,
                        fmt::format("a restart will be `{}`", join(commands.restart, " "))});
  }
  return findings;
}

Findings check_apply(const Campaign& campaign, const Topology& topology) {
  const Site& site = campaign.required_site();
  if (!campaign.mechanism->dialect->needs_routes_for_cc || !site.fabric.has_devices() ||
      site.subnet_manager.apply == ApplyMethod::direct ||
      topology.count_end_ports(NodeType::switch_node) > 0) {
    return {};
  }
  return {{"apply", Verdict::failure,
           "this subnet has no switch, so OpenSM routes nothing and sends no CC settings; set "
           "subnet_manager.apply: direct"}};
}

Findings check_switches(const Campaign& campaign, const Topology& topology) {
  Findings findings;
  for (const auto& [generation, models] : switch_generations(topology)) {
    Strings names;
    for (const auto& [model, count] : models) names.push_back(fmt::format("{} x {}", count, model));
    const auto [verdict, text] = suitability(generation, *campaign.mechanism);
    findings.push_back({"switches", verdict, fmt::format("{}: {}", join(names, ", "), text)});
  }
  findings.push_back({"routing", Verdict::ok, routing_of(campaign, topology).sentence});
  return findings;
}

ManagementKeys keys_for(const Campaign& campaign) {
  const Site& site = campaign.required_site();
  if (!site.fabric.is_attached()) return keys_of(campaign.sweep.base);
  const CcKeys cc = campaign.protocol() != nullptr ? CcKeys::needed : CcKeys::not_needed;
  const auto option = per_port_key_option(campaign.sweep.base, cc);
  if (option && site.subnet_manager.control == Control::managed) {
    throw InputError(
        "the base file has {}, and an OpenSM that ibccsweep starts would lack the ports' keys; set "
        "control: commands to use the site's own OpenSM",
        *option);
  }
  return site_keys(campaign.sweep.base, cc);
}

Findings check_rehearsal(const Site& site) {
  if (!inside_emulator() || site.subnet_manager.control != Control::commands || site.rehearsal) {
    return {};
  }
  return {{"rehearsal", Verdict::failure,
           "under emulate, control: commands would still swap the real config and reach the real "
           "subnet manager; if this site's config and commands are made for the emulator, set "
           "rehearsal: true in the site file"}};
}

Findings check_managers(const Site& site, const LocalPort& local,
                        const std::vector<Manager>& managers) {
  Findings findings{check_master(site, local, managers)};
  if (site.subnet_manager.control == Control::commands) {
    findings.push_back(check_standbys(site, managers));
  }
  return findings;
}

Findings check_hosts(const Campaign& campaign, const PortRoles& roles) {
  if (!roles.dead_hosts().empty()) {
    return {
        {"hosts", Verdict::failure,
         fmt::format(
             "no port on the fabric for {}; bring them up, list them under exclude, or give their "
             "port GUIDs under ports if their node descriptions do not start with their names",
             join_some(roles.dead_hosts(), kLongestList))}};
  }
  const std::size_t count = campaign.test_hosts().size();
  return {{"hosts", Verdict::ok,
           count == 0 ? "no hosts are named, so every adapter counts as part of the test"
                      : counted(count, "host") + " on the fabric"}};
}

FabricSnapshot take_snapshot(const Campaign& campaign, const MadPort& port,
                             const PortRoles& roles) {
  FabricSnapshot snapshot = FabricSnapshot::take(port, *campaign.protocol(), roles.subnet().ports);
  for (const EndPort& end : roles.subnet().ports) {
    // A policy cannot give exempt ports a state of their own, so the restore leaves them out.
    if (campaign.mechanism->is_set_by_manager_only() && roles.is_exempt(end)) {
      snapshot.ports.at(end.guid).answer = Answer::refused;
    }
  }
  return snapshot;
}

Findings check_cc_support(const Campaign& campaign, const PortRoles& roles,
                          const FabricSnapshot& snapshot) {
  const bool needs_routes = campaign.required_site().subnet_manager.apply != ApplyMethod::direct &&
                            campaign.sweep.dialect->needs_routes_for_cc;
  const auto requirement = campaign.mechanism->protocol->requirement(campaign.sweep);

  const bool by_manager = campaign.mechanism->is_set_by_manager_only();

  std::map<std::string, Strings> unfit;
  const auto ports = roles.cc_ports();
  for (const EndPort& port : ports) {
    if (const auto problem =
            find_unfitness(snapshot.ports.at(port.guid), needs_routes, requirement)) {
      unfit[*problem].push_back(port.name());
    }
  }

  Findings findings;
  for (const auto& [problem, names] : unfit) {
    findings.push_back(
        {"cc", Verdict::failure,
         fmt::format(
             "{} {}; fix those ports, or list them under fabric.exempt to run without them{}",
             problem, join_some(names, kLongestList), by_manager ? kOtherReadBacks : "")});
  }
  if (findings.empty() && by_manager) {
    try {
      (void)config_to_restore(*campaign.mechanism, snapshot);
    } catch (const InputError& error) {
      findings.push_back({"cc", Verdict::failure, error.what()});
    }
  }
  if (findings.empty()) {
    findings.push_back({"cc", Verdict::ok,
                        fmt::format("{} with CC, {} exempt", counted(ports.size(), "port"),
                                    roles.subnet().ports.size() - ports.size())});
  }
  if (const Strings& deaf = roles.subnet().unanswered; !deaf.empty()) {
    findings.push_back({"cc", Verdict::warning,
                        fmt::format("nothing answers behind {}; a device there that starts to "
                                    "answer during the run is treated as new to the fabric",
                                    join_some(deaf, kLongestList))});
  }
  for (const std::string& name : campaign.required_site().fabric.exempt) {
    if (std::ranges::none_of(roles.subnet().topology.nodes,
                             [&](const Node& node) { return node.is_called(name); })) {
      findings.push_back({"cc", Verdict::warning,
                          fmt::format("fabric.exempt lists {}, which is not on the fabric", name)});
    }
  }
  return findings;
}

void require(const Findings& findings) {
  Strings failures;
  for (const Finding& finding : findings) {
    if (finding.verdict == Verdict::warning) log::warning("{}", finding.text);
    if (finding.verdict == Verdict::failure) failures.push_back(finding.text);
  }
  if (!failures.empty()) throw InputError(join(failures, "\n"));
}

SiteCommands commands_of(const Site::SubnetManager& manager, const LocalPort& port) {
  return SiteCommands{manager.reload, manager.restart, manager.directory, manager.timeout}.for_port(
      format_guid(port.guid));
}

}  // namespace ibccsweep
