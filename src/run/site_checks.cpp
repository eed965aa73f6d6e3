#include "run/site_checks.hpp"

#include <algorithm>

#include "restore/fabric_lock.hpp"
#include "support/log.hpp"

namespace ibccsweep {
namespace {

constexpr std::size_t kLongestList = 20;

Finding check_master(const Site& site, const LocalPort& local,
                     const std::vector<Manager>& managers) {
  const auto failure = [](std::string text) {
    return Finding{"master", Verdict::failure, std::move(text)};
  };
  if (site.subnet_manager.control == Control::managed) {
    if (managers.empty()) {
      return {"master", Verdict::ok, "the subnet has no manager, so a run starts its own"};
    }
    return failure(
        fmt::format("control: managed would start a second subnet manager beside the {}; stop that "
                    "one, or drive "
                    "it from its own host with control: commands",
                    managers.front().text()));
  }
  const auto master = std::ranges::find(managers, ManagerState::master, &Manager::state);
  if (master == managers.end()) {
    return failure(
        "the subnet has no master subnet manager; start the site's OpenSM, or use control: "
        "managed");
  }
  if (master->port.guid != local.guid) {
    return failure(
        fmt::format("the master subnet manager is not on this host's {}, but on {}; run ibccsweep "
                    "there, or set "
                    "fabric.device and fabric.port if that is another port of this host",
                    local.name(), master->port.name()));
  }
  return {"master", Verdict::ok,
          fmt::format("on our own port, with priority {}", master->priority)};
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
    return {"standby", Verdict::ok, names + "; apply: direct restarts nothing"};
  }
  if (site.subnet_manager.allow_standby) {
    return {"standby", Verdict::warning, "a restart may hand the fabric to the " + names};
  }
  return {"standby", Verdict::failure,
          fmt::format("a restart, which every restore needs, could hand the fabric to the {}; stop "
                      "it for the window, use "
                      "apply: direct, or set subnet_manager.allow_standby: true",
                      names)};
}

}  // namespace

Findings check_rehearsal(const Site& site) {
  if (!inside_emulator() || site.subnet_manager.control != Control::commands || site.rehearsal) {
    return {};
  }
  return {{"rehearsal", Verdict::failure,
           "under emulate, control: commands would still swap the real config and reach the real "
           "subnet manager; if "
           "this site's config and commands are made for the emulator, say rehearsal: true"}};
}

Findings check_managers(const Site& site, const LocalPort& local,
                        const std::vector<Manager>& managers) {
  Findings findings{check_master(site, local, managers)};
  if (site.subnet_manager.control == Control::commands) {
    findings.push_back(check_standbys(site, managers));
  }
  return findings;
}

Findings check_hosts(const Campaign& campaign, const Roster& roster) {
  if (!roster.dead_hosts().empty()) {
    return {{"hosts", Verdict::failure,
             fmt::format("no port on the fabric for {}; bring them up, list them under exclude, or "
                         "give their port GUIDs "
                         "under ports if their node descriptions do not start with their names",
                         join_some(roster.dead_hosts(), kLongestList))}};
  }
  const std::size_t count = campaign.test_hosts().size();
  return {{"hosts", Verdict::ok,
           count == 0 ? "none are named, so every adapter counts as part of the test"
                      : counted(count, "host") + " on the fabric"}};
}

Findings check_cc_support(const Campaign& campaign, const Roster& roster,
                          const FabricSnapshot& snapshot) {
  std::size_t needed = 1;
  for (const auto& [name, table] : campaign.tables) needed = std::max(needed, table.entries.size());

  std::map<std::string, Strings> unfit;
  const auto ports = roster.cc_ports();
  for (const EndPort& port : ports) {
    const auto& entry = snapshot.ports.at(port.guid);
    const std::size_t room = entry.capacity;
    if (entry.answer == Answer::refused) unfit["CC is unsupported on"].push_back(port.name());
    if (entry.answer == Answer::silent) {
      unfit["no answer to CC MADs (is cc_key in the base file the fabric's?) from"].push_back(
          port.name());
    }
    if (entry.answer == Answer::unreachable) {
      unfit["the subnet manager has given no route to"].push_back(port.name());
    }
    if (entry.answer == Answer::given && !port.is_switch() && room < needed) {
      unfit[fmt::format("a table of {} entries does not fit into the {} of", needed, room)]
          .push_back(port.name());
    }
  }

  Findings findings;
  for (const auto& [problem, names] : unfit) {
    findings.push_back(
        {"cc", Verdict::failure,
         fmt::format("{} {}; mend that, or list them under fabric.exempt to run without them",
                     problem, join_some(names, kLongestList))});
  }
  if (findings.empty()) {
    findings.push_back({"cc", Verdict::ok,
                        fmt::format("{} with CC, {} exempt", counted(ports.size(), "port"),
                                    roster.subnet().ports.size() - ports.size())});
  }
  if (const Strings& deaf = roster.subnet().unanswered; !deaf.empty()) {
    findings.push_back(
        {"cc", Verdict::warning,
         fmt::format("nothing answers behind {}; if it wakes, it counts as having joined",
                     join_some(deaf, kLongestList))});
  }
  for (const std::string& name : campaign.required_site().fabric.exempt) {
    if (std::ranges::none_of(roster.subnet().topology.nodes,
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

}  // namespace ibccsweep
