#include "run/preflight.hpp"

#include "campaign/dialect.hpp"
#include "campaign/parameter_reader.hpp"
#include "opensm/managed.hpp"
#include "process/account.hpp"
#include "process/programs.hpp"
#include "run/verifier.hpp"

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
    throw InputError(place, "all steps of the one Slurm allocation run as launcher.user");
  }
  if (launched && launcher.kind == LauncherKind::ssh && !workload.has_flows() && !workload.hosts &&
      site.hosts.empty()) {
    throw InputError(workload.where, "launching by ssh needs hosts, here or in the site");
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
  if (!campaign.verify.empty()) {
    require("site.subnet_manager.verify",
            verify_command(campaign, campaign.sample_placeholders()).front());
  }
  if (!site.subnet_manager.reload.empty()) {
    require("site.subnet_manager.reload", site.subnet_manager.reload.front());
  }
  if (!site.subnet_manager.restart.empty()) {
    require("site.subnet_manager.restart", site.subnet_manager.restart.front());
  }
  for (const Workload& workload : campaign.workloads) {
    const bool own_path = workload.environment.contains("PATH") || !campaign.modules.empty() ||
                          campaign.launcher_environment.contains("PATH");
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
    if (site.fabric.kind == FabricKind::model || workload.is_launched() || own_path ||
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
  if (const std::string name(kNvidiaSwitchParameter);
      campaign.by_policy && contains(campaign.values_of(name), Value::word(nvidia::kIgnore))) {
    throw InputError(campaign.place(name),
                     "0 means ignore, so its trials would run under the settings of the one "
                     "before; 1 turns CC off");
  }
  if ((site.fabric.kind == FabricKind::model && !campaign.simulates()) ||
      site.subnet_manager.control != Control::managed) {
    return;
  }
  for (const auto& [name, place] : campaign.places) {
    const auto option = name.starts_with(kOptionPrefix) ? name.substr(kOptionPrefix.size()) : "";
    if (!ManagedOpenSm::reserves(option)) continue;
    throw InputError(
        place, fmt::format("ibccsweep sets {} itself for the OpenSM that it manages", option));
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
}

}  // namespace ibccsweep
