#include "run/supported.hpp"

#include "opensm/managed.hpp"
#include "process/programs.hpp"

namespace ibccsweep {
namespace {

void refuse(const Campaign& campaign, const std::string& key, std::string_view what) {
  throw InputError(campaign.place(key),
                   fmt::format("this version can plan {0}, but not yet run it", what));
}

void refuse_if_set(const Campaign& campaign, const std::string& key) {
  if (campaign.places.contains(key)) refuse(campaign, key, key.substr(key.rfind('.') + 1));
}

void check_launcher(const Campaign& campaign, const Workload& workload) {
  const std::string own_user = "workloads." + workload.name + ".user";
  const std::string user_key = campaign.places.contains(own_user) ? own_user : "site.launcher.user";
  if (find_in(campaign.definition, user_key).value_or(user_name()) != user_name()) {
    refuse(campaign, user_key, "a job as another user");
  }
  if (find_in(campaign.definition, "site.launcher.modules").value_or("[]") != "[]") {
    refuse(campaign, "site.launcher.modules", "a job with modules");
  }
  if (!workload.is_launched()) return;
  refuse_if_set(campaign, "site.launcher.via");
  const LauncherKind kind = campaign.required_site().launcher.kind;
  if (kind == LauncherKind::slurm || kind == LauncherKind::ssh) {
    refuse(campaign, "site.launcher.kind", fmt::format("a job through {}", kLauncherKinds[kind]));
  }
}

}  // namespace

void require_readable(const Campaign& campaign) {
  for (const Workload& workload : campaign.workloads) {
    for (const char* key : {"flows", "pattern"}) {
      refuse_if_set(campaign, fmt::format("workloads.{}.{}", workload.name, key));
    }
  }
  refuse_if_set(campaign, "objective.subject_to");
}

void require_renderable(const Campaign& campaign) {
  refuse_if_set(campaign, "site.subnet_manager.files");
}

void require_programs(const Campaign& campaign) {
  const Site& site = campaign.required_site();
  const auto require = [&](const std::string& key, const std::string& program) {
    if (!find_program(program)) {
      throw InputError(campaign.place(key), fmt::format("cannot find the program {}", program));
    }
  };
  if (!site.subnet_manager.reload.empty()) {
    require("site.subnet_manager.reload", site.subnet_manager.reload.front());
  }
  if (!site.subnet_manager.restart.empty()) {
    require("site.subnet_manager.restart", site.subnet_manager.restart.front());
  }
  for (const Workload& workload : campaign.workloads) {
    const bool own_path =
        workload.environment.contains("PATH") || campaign.launcher_environment.contains("PATH");
    if (workload.is_launched() && site.launcher.kind == LauncherKind::mpirun && !own_path) {
      require("site.launcher.kind", "mpirun");
    }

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

void require_runnable(const Campaign& campaign) {
  const Site& site = campaign.required_site();
  if (campaign.workloads.empty()) {
    throw InputError(Location{campaign.source}, "the campaign has no workloads to run");
  }
  require_readable(campaign);
  require_renderable(campaign);
  if (campaign.search.budget) refuse(campaign, "search", "a search with a budget");
  for (const Workload& workload : campaign.workloads) {
    refuse_if_set(campaign, "workloads." + workload.name + ".alongside");
    check_launcher(campaign, workload);
  }

  if (site.fabric.kind == FabricKind::model || site.subnet_manager.control != Control::managed) {
    return;
  }
  for (const Option& option : opensm_options(campaign.parameters(campaign.space.at(0)))) {
    if (!ManagedOpenSm::reserves(option.key)) continue;
    throw InputError(
        campaign.place("opensm_" + option.key),
        fmt::format("ibccsweep sets {} itself for the OpenSM that it manages", option.key));
  }
}

}  // namespace ibccsweep
