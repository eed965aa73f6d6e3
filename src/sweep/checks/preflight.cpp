#include "sweep/checks/preflight.hpp"

#include "fabric/opensm/binary.hpp"
#include "fabric/opensm/managed.hpp"
#include "fabric/restore/fabric_lock.hpp"
#include "support/process/account.hpp"
#include "support/process/programs.hpp"
#include "workload/simulation_cost.hpp"
#include "workload/tasks.hpp"

namespace ibccsweep {
namespace {

void check_launcher(const Campaign& campaign, const Workload& workload) {
  const Site& site = campaign.required_site();
  const Launcher& launcher = site.launcher;
  const std::string user = workload.user.value_or(launcher.user);
  const Location place =
      campaign.place(workload.user ? "workloads." + workload.name + ".user" : "site.launcher.user");
  const bool launched = campaign.launches(workload);
  const bool runs_here = launched ? launcher.submits_here() : !workload.has_flows();
  if ((runs_here || !workload.cleanup.empty()) && !Account::is_own(user)) {
    located(place, [&] { return Account(user); });
  }
  if (launched && launcher.kind == LauncherKind::slurm && user != launcher.user) {
    throw InputError(place,
                     "a workload cannot have its own user under Slurm, because all steps of the "
                     "one Slurm allocation run as launcher.user");
  }
  if (launched && launcher.kind == LauncherKind::ssh && !workload.has_flows() && !workload.hosts &&
      site.hosts.empty()) {
    throw InputError(
        workload.where,
        "launching by ssh needs hosts; list them in this workload or in the site file");
  }
  if (launched && workload.has_flows() && site.traffic.kind == Traffic::mpi &&
      launcher.kind != LauncherKind::mpirun && launcher.kind != LauncherKind::slurm) {
    throw InputError(campaign.place("site.traffic"), "MPI needs launcher.kind mpirun or slurm");
  }
}

void require_programs(const Campaign& campaign) {
  const Site& site = campaign.required_site();
  const auto require = [&](const std::string& key, const std::string& program) {
    if (!find_program(program)) {
      throw InputError(campaign.place(key), fmt::format("cannot find the program {}", program));
    }
  };
  if (!campaign.site_templates.verify.empty()) {
    require("site.subnet_manager.verify",
            verify_command(campaign, campaign.sample_placeholders()).front());
  }
  if (site.subnet_manager.read_back == ReadBackMethod::ibdiagnet) {
    require("site.subnet_manager.read_back", site.subnet_manager.dump_command.front());
  }
  if (!site.subnet_manager.reload.empty()) {
    require("site.subnet_manager.reload", site.subnet_manager.reload.front());
  }
  if (!site.subnet_manager.restart.empty()) {
    require("site.subnet_manager.restart", site.subnet_manager.restart.front());
  }
  for (const Workload& workload : campaign.workloads) {
    const bool own_path = workload.environment.contains("PATH") ||
                          !campaign.site_templates.modules.empty() ||
                          campaign.site_templates.launcher_environment.contains("PATH");
    if (campaign.launches(workload) && !site.launcher.submits_here()) {
      require("site.launcher.kind", "ssh");
    } else if (campaign.launches(workload) && site.launcher.kind == LauncherKind::mpirun &&
               !own_path) {
      require("site.launcher.kind", "mpirun");
    }
    if (workload.has_flows()) continue;

    // On a model, a failed trial costs nothing; and a program with a path may yet be built by a
    // hook.
    const Template& program = workload.command.front();
    if (!site.fabric.has_devices() || workload.is_launched() || own_path ||
        !program.is_constant()) {
      continue;
    }
    const std::string name = program.render(nullptr);
    if (!contains(name, '/') && !find_program(name, private_programs().native())) {
      require("workloads." + workload.name + ".command", name);
    }
  }
}

void check_options(const Campaign& campaign) {
  const Site& site = campaign.required_site();
  if (const auto conflict = dialect_conflict(campaign)) {
    throw InputError(campaign.place("site.subnet_manager").prefix(*conflict));
  }
  campaign.mechanism->rules.require_runnable(campaign.sweep);
  for (const Gap& gap : campaign.simulates() ? campaign.gaps() : std::vector<Gap>()) {
    if (!gap.rules_out_model) continue;
    throw InputError(Location{campaign.sweep.policy_file}.prefix(
        gap.sentence + " So nothing can be said of simulated rates under this policy."));
  }
  if ((!site.fabric.has_devices() && !campaign.simulates()) ||
      site.subnet_manager.control != Control::managed) {
    return;
  }
  for (const auto& [name, place] : campaign.sweep.places) {
    const auto option = name.starts_with(kOptionPrefix) ? name.substr(kOptionPrefix.size()) : "";
    if (!ManagedOpenSm::reserves(option)) continue;
    throw InputError(place, fmt::format("ibccsweep sets {} itself for the OpenSM that it manages; "
                                        "remove that option from the campaign",
                                        option));
  }
}

}  // namespace

void require_runnable(const Campaign& campaign) {
  if (campaign.workloads.empty()) {
    throw InputError(Location{campaign.source}, "the campaign has no workloads to run");
  }
  for (const Workload& workload : campaign.workloads) check_launcher(campaign, workload);
  check_options(campaign);
  require_programs(campaign);
  if (campaign.simulates()) (void)threads_that_fit(campaign, 1);
}

bool uses_stand_in(const Campaign& campaign) {
  const Site& site = campaign.required_site();
  const bool is_emulated =
      site.fabric.needs_emulator() || (site.fabric.is_attached() && inside_emulator());
  return is_emulated && campaign.mechanism->is_set_by_manager_only() &&
         dialect_of_binary(site.subnet_manager.binary) != campaign.mechanism->dialect;
}

std::optional<std::string> dialect_conflict(const Campaign& campaign) {
  const Site& site = campaign.required_site();
  const Site::SubnetManager& manager = site.subnet_manager;
  // A site's own OpenSM need not be the one on the PATH, so its config tells its dialect better.
  const bool settled =
      manager.control == Control::commands && campaign.sweep.base.dialect() != nullptr;
  if (settled || uses_stand_in(campaign) || !site.fabric.has_devices() ||
      manager.apply == ApplyMethod::direct) {
    return std::nullopt;
  }
  const Dialect* found = dialect_of_binary(manager.binary);
  if (found == nullptr || found == campaign.sweep.dialect) return std::nullopt;
  return fmt::format(
      "{} is {} OpenSM, and would ignore the CC options of {}, which this site or campaign is "
      "written for; name the OpenSM that is meant under subnet_manager.binary",
      find_opensm(manager.binary).string(), found->name, campaign.sweep.dialect->name);
}

Strings verify_command(const Campaign& campaign, const Lookup& placeholders) {
  Strings command = render(campaign.site_templates.verify, placeholders);
  if (contains(command.front(), '/')) command.front() = campaign.site_directory() / command.front();
  return command;
}

}  // namespace ibccsweep
