#include "process/launcher.hpp"

#include <algorithm>

#include "support/error.hpp"

namespace ibccsweep {
namespace {

/// One copy per rank, all on this machine.
std::vector<Command> launch_locally(const Command& command, const Placement& placement) {
  std::vector<Command> copies(placement.total(), command);
  for (std::size_t rank = 0; rank < copies.size(); ++rank) {
    EnvironmentChanges& environment = copies[rank].environment;
    environment["IBCCSWEEP_RANK"] = std::to_string(rank);
    environment["IBCCSWEEP_RANKS"] = std::to_string(copies.size());
    if (!placement.hosts.empty()) {
      environment["IBCCSWEEP_HOST"] = placement.hosts.at(rank / placement.per_host());
    }
  }
  return copies;
}

/// ibsim's library does not survive MPI's threads and forks, and has only ten slots.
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

Command launch_by_mpirun(Command command, const Placement& placement, const Strings& extra) {
  if (contains(command.arguments, ":")) {
    throw Error("mpirun would take the argument \":\" for the start of a second program");
  }
  Strings line{"mpirun"};
  line.insert(line.end(), extra.begin(), extra.end());
  if (!placement.hosts.empty()) {
    const std::string slots = fmt::format(":{}", placement.per_host());
    line.insert(line.end(), {"--host", join(placement.hosts, slots + ',') + slots});
  } else if (placement.ranks_per_host) {
    line.insert(line.end(), {"--map-by", fmt::format("ppr:{}:node", *placement.ranks_per_host)});
  }
  if (placement.ranks || !placement.hosts.empty()) {
    line.insert(line.end(), {"-n", std::to_string(placement.total())});
  }
  for (const auto& [name, value] : command.environment) {
    if (value) line.insert(line.end(), {"-x", name});
  }
  drop_simulator_library(command);
  command.arguments.insert(command.arguments.begin(), line.begin(), line.end());
  return command;
}

}  // namespace

std::size_t Placement::total() const {
  return ranks ? *ranks : std::max<std::size_t>(hosts.size(), 1) * ranks_per_host.value_or(1);
}

std::size_t Placement::per_host() const {
  const std::size_t count = std::max<std::size_t>(hosts.size(), 1);
  return ranks_per_host ? *ranks_per_host : (total() + count - 1) / count;
}

std::vector<Command> Launcher::launch(Command command, const Placement& placement) const {
  if (!placement.hosts.empty() &&
      placement.total() > placement.per_host() * placement.hosts.size()) {
    throw Error("{} do not fit on {} at {} each", counted(placement.total(), "rank"),
                counted(placement.hosts.size(), "host"), placement.per_host());
  }
  if (kind == LauncherKind::local) return launch_locally(command, placement);
  if (kind == LauncherKind::mpirun) {
    return {launch_by_mpirun(std::move(command), placement, arguments)};
  }
  throw Error("this version cannot launch through {}", kLauncherKinds[kind]);
}

}  // namespace ibccsweep
