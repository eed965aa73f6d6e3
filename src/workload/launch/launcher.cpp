#include "workload/launch/launcher.hpp"

#include <algorithm>
#include <numeric>

#include "support/error.hpp"
#include "support/process/account.hpp"
#include "workload/launch/script.hpp"
#include "workload/launch/slurm.hpp"

namespace ibccsweep {
namespace {

/// A task, and bash that may change its arguments, "$@", once the modules are loaded.
struct Prepared {
  Task task;
  std::string setup;
  bool reaches_hosts = false;  ///< it starts unwatched remote processes, so it is watched here
};

Command run_here(Prepared prepared,
                 const std::optional<script::Watchdog>& watchdog = std::nullopt) {
  Command& command = prepared.task.command;
  const std::string& user = prepared.task.user;
  const std::string prelude = script::load(prepared.task.modules) + prepared.setup;
  if (watchdog || !prelude.empty()) {
    const std::string text = prelude + (watchdog ? script::watchdog(*watchdog) : "exec \"$@\"");
    command.arguments.insert(command.arguments.begin(), {"bash", "-c", text, "ibccsweep"});
  }
  if (watchdog || prepared.task.listens) command.heartbeat_pipe = "";
  return Account::is_own(user) ? std::move(command) : Account(user).adopt(std::move(command));
}

/// ssh takes the first value that it is given for an option, so the site's come first.
Strings ssh_line(Strings options, const std::string& user) {
  options.insert(options.begin(), "ssh");
  options.insert(options.end(), {"-T", "-o", "BatchMode=yes", "-o", "ConnectTimeout=20", "-o",
                                 "ServerAliveInterval=10"});
  if (!user.empty()) options.insert(options.end(), {"-l", user});
  return options;
}

/// The script travels on standard input, where no login shell can misread it and no `ps` shows its
/// secrets. It waits for the first heartbeat, which comes once all hosts are connected.
Command run_over_ssh(Strings ssh, const std::string& host, const Prepared& prepared,
                     const script::Watchdog& watchdog) {
  const Command& inner = prepared.task.command;
  ssh.insert(ssh.end(), {"--", host, "exec bash -s"});
  Command command{.arguments = std::move(ssh), .output = inner.output, .errors = inner.errors};
  command.heartbeat_pipe = fmt::format(
      "{{\nread -r _ || exit\n{}{}set -- {}\n{}{}}}\n",
      script::enter(inner.directory, inner.environment), script::load(prepared.task.modules),
      script::quote_all(inner.arguments), prepared.setup, script::watchdog(watchdog));
  drop_simulator_library(command);
  return command;
}

Command run_on_submit_host(const Launcher& launcher, Prepared prepared) {
  const script::Watchdog watchdog{launcher.heartbeat, prepared.task.listens};
  if (!launcher.via.empty()) {
    return run_over_ssh(ssh_line(launcher.via_arguments, prepared.task.user), launcher.via,
                        prepared, watchdog);
  }
  drop_simulator_library(prepared.task.command);
  const bool watched = prepared.reaches_hosts;
  return run_here(std::move(prepared), watched ? std::optional(watchdog) : std::nullopt);
}

/// Starts one copy for each rank, all on this machine or all on `via`.
std::vector<Command> launch_locally(const Launcher& launcher, const Task& task,
                                    const Placement& placement) {
  std::vector<Command> copies;
  for (std::size_t rank = 0; rank < placement.total(); ++rank) {
    Task copy = task;
    EnvironmentChanges& environment = copy.command.environment;
    environment["IBCCSWEEP_RANK"] = std::to_string(rank);
    environment["IBCCSWEEP_RANKS"] = std::to_string(placement.total());
    if (!placement.hosts.empty()) {
      environment["IBCCSWEEP_HOST"] = placement.hosts.at(rank / placement.per_host());
    }
    copies.push_back(launcher.via.empty() ? run_here({std::move(copy)})
                                          : launcher.submit(std::move(copy)));
  }
  return copies;
}

/// Opens one ssh connection to each host, however many ranks it has.
std::vector<Command> launch_by_ssh(const Launcher& launcher, Task task,
                                   const Placement& placement) {
  if (placement.hosts.empty()) throw Error("launching by ssh needs a list of hosts");
  Strings ssh = ssh_line(launcher.arguments, task.user);
  if (!launcher.via.empty()) {
    const std::string jump = script::quote_all(ssh_line(launcher.via_arguments, task.user));
    ssh.insert(ssh.end(),
               {"-o", fmt::format("ProxyCommand={} -W '[%h]:%p' -- {}",
                                  replace_all(jump, "%", "%%"), script::quote(launcher.via))});
  }
  std::vector<std::size_t> ranks(placement.total());
  std::iota(ranks.begin(), ranks.end(), 0);
  task.command.environment["IBCCSWEEP_RANKS"] = std::to_string(ranks.size());

  std::vector<Command> commands;
  for (std::span<const std::size_t> left = ranks; !left.empty();) {
    const std::string& host = placement.hosts.at(commands.size());
    const auto own = left.first(std::min(placement.per_host(), left.size()));
    left = left.subspan(own.size());
    task.command.environment["IBCCSWEEP_HOST"] = host;
    commands.push_back(run_over_ssh(ssh, host, {task}, {launcher.heartbeat, task.listens, own}));
  }
  return commands;
}

/// mpirun and srun would take a ":" for the start of a second program.
void hide_colons(Strings& arguments) {
  if (contains(arguments, ":")) arguments = {"sh", "-c", "exec " + script::quote_all(arguments)};
}

Prepared for_mpirun(const Launcher& launcher, Task task, const Placement& placement) {
  Strings line{"mpirun"};
  line.insert(line.end(), launcher.arguments.begin(), launcher.arguments.end());
  if (!placement.hosts.empty()) {
    const std::string slots = fmt::format(":{}", placement.per_host());
    line.insert(line.end(), {"--host", join(placement.hosts, slots + ',') + slots});
  } else if (placement.ranks_per_host) {
    line.insert(line.end(), {"--map-by", fmt::format("ppr:{}:node", *placement.ranks_per_host)});
  }
  if (placement.ranks || !placement.hosts.empty()) {
    line.insert(line.end(), {"-n", std::to_string(placement.total())});
  }
  const bool binding_is_chosen = std::ranges::any_of(
      launcher.arguments,
      [](const std::string& word) { return word.find("bind") != std::string::npos; });
  if (task.shares_hosts && !binding_is_chosen) line.insert(line.end(), {"--bind-to", "none"});
  for (const auto& [name, value] : task.command.environment) {
    if (value) line.insert(line.end(), {"-x", name});
  }
  // Remote ranks need a watchdog: Open MPI does not end what they start in other sessions.
  const bool remote = !placement.hosts.empty();
  if (remote) {
    line.insert(line.end(), {"bash", "-c", script::watchdog({.listens = true}), "ibccsweep"});
  }
  Strings& arguments = task.command.arguments;
  hide_colons(arguments);
  arguments.insert(arguments.begin(), line.begin(), line.end());

  // Called by its path, mpirun starts the daemons of the same installation on the other hosts.
  const std::string setup =
      task.modules.empty()
          ? ""
          : R"sh(set -- "$(type -P mpirun || echo mpirun)" "${_loaded[@]}" "${@:2}"; )sh";
  return {std::move(task), setup, remote};
}

/// Each task has a watchdog of its own, because a killed srun leaves its tasks running.
Prepared for_srun(const Launcher& launcher, Task task, const Placement& placement) {
  Strings line{"srun", "--job-name=ibccsweep", "--export=ALL", "--kill-on-bad-exit=1"};
  const Strings own = SlurmArguments(launcher.arguments).step;
  line.insert(line.end(), own.begin(), own.end());
  // Before Slurm 22.05, --overlap shares only CPUs, so --mem=0 is needed to share memory too.
  line.insert(line.end(), {"--jobid=" + launcher.slurm_job, "--overlap", "--mem=0", "--input=all"});
  if (placement.ranks || !placement.hosts.empty()) {
    line.push_back(fmt::format("--ntasks={}", placement.total()));
  }

  std::string setup;
  if (!placement.hosts.empty()) {
    // Only a host file sets the order of ranks. It is unlinked at once, so it cannot be left
    // behind. It also sets the number of nodes, and from 23.11.4 on srun refuses --nodes beside it.
    line.emplace_back("--distribution=arbitrary");
    setup = fmt::format(
        "_file=$(mktemp) && exec 7<>\"$_file\" && rm \"$_file\" || exit\n"
        "_hosts=({})\n"
        "for ((_i = 0; _i < {}; _i++)); do echo \"${{_hosts[_i / {}]}}\"; done >&7\n"
        "export SLURM_HOSTFILE=/proc/$$/fd/7\n",
        script::quote_all(placement.hosts), placement.total(), placement.per_host());
  } else if (placement.ranks_per_host) {
    line.push_back(fmt::format("--ntasks-per-node={}", *placement.ranks_per_host));
  }
  // The task counts that sbatch exported for its own steps would contradict ours.
  task.command.environment.insert({{"SLURM_NTASKS", std::nullopt},
                                   {"SLURM_NPROCS", std::nullopt},
                                   {"SLURM_NTASKS_PER_NODE", std::nullopt}});

  line.insert(line.end(),
              {"bash", "-c", script::watchdog({launcher.heartbeat, task.listens}), "ibccsweep"});
  Strings& arguments = task.command.arguments;
  hide_colons(arguments);
  arguments.insert(arguments.begin(), line.begin(), line.end());
  task.listens = true;
  return {std::move(task), setup};
}

}  // namespace

std::size_t Placement::total() const {
  return ranks ? *ranks : std::max<std::size_t>(hosts.size(), 1) * ranks_per_host.value_or(1);
}

std::size_t Placement::per_host() const {
  const std::size_t count = std::max<std::size_t>(hosts.size(), 1);
  return ranks_per_host ? *ranks_per_host : (total() + count - 1) / count;
}

void Placement::check() const {
  if (hosts.empty() || total() <= per_host() * hosts.size()) return;
  throw InputError("{} do not fit on {} when ranks_per_host is {}", counted(total(), "rank"),
                   counted(hosts.size(), "host"), per_host());
}

std::vector<Command> Launcher::launch(Task task, const Placement& placement) const {
  placement.check();
  if (kind == LauncherKind::local) return launch_locally(*this, task, placement);
  if (kind == LauncherKind::ssh) return launch_by_ssh(*this, std::move(task), placement);
  const auto prepare = kind == LauncherKind::mpirun ? for_mpirun : for_srun;
  return {run_on_submit_host(*this, prepare(*this, std::move(task), placement))};
}

Command Launcher::submit(Task task) const { return run_on_submit_host(*this, {std::move(task)}); }

Command Launcher::here(Task task) { return run_here({std::move(task)}); }

void drop_simulator_library(Command& command) {
  const std::string preload = environment_value("LD_PRELOAD").value_or("");
  auto libraries = words(preload, ": ");
  if (std::erase_if(libraries, [](auto library) {
        return library.find("umad2sim") != std::string_view::npos;
      }) == 0) {
    return;
  }
  command.environment.emplace(
      "LD_PRELOAD", libraries.empty() ? std::nullopt : std::optional(join(libraries, ":")));
}

}  // namespace ibccsweep
