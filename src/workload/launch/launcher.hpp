#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "support/choices.hpp"
#include "support/process/child.hpp"

namespace ibccsweep {

enum class LauncherKind : std::uint8_t { local, mpirun, slurm, ssh };

inline constexpr Choices<LauncherKind, 4> kLauncherKinds{{"local", "mpirun", "slurm", "ssh"}};

/// Where a command's ranks go: the first host is filled first.
struct Placement {
  Strings hosts;  ///< none leaves the choice to the launcher
  std::optional<unsigned> ranks;
  std::optional<unsigned> ranks_per_host;

  /// `ranks`, or as many as fill every host.
  [[nodiscard]] std::size_t total() const;
  /// `ranks_per_host`, or the fewest that make room for all ranks.
  [[nodiscard]] std::size_t per_host() const;
  /// Throws InputError if the ranks do not fit.
  void check() const;
};

/// A command, and the surroundings that it needs wherever it runs.
struct Task {
  Command command;
  Strings modules;
  std::string user;      ///< empty for our own
  bool listens = false;  ///< whether it reads what Job::tell says, and the heartbeat
  /// Whether other busy tasks of ours run on its hosts. mpirun would bind them all to one core.
  bool shares_hosts = false;
};

/// Turns tasks into commands for this machine. Whatever these start on other hosts is watched: it
/// ends when its Job does, when we die, and when the network goes quiet.
struct Launcher {
  LauncherKind kind = LauncherKind::local;
  Strings arguments;
  std::string user;
  std::string via;
  Strings via_arguments;
  Seconds heartbeat{30};  ///< how long a host that hears nothing from us goes on
  std::string slurm_job;  ///< the allocation, once there is one

  /// The commands that start `task` on every rank. Throws Error.
  [[nodiscard]] std::vector<Command> launch(Task task, const Placement& placement) const;
  /// Returns a command that runs the task once where the launcher runs: on `via`, or here.
  [[nodiscard]] Command submit(Task task) const;
  /// Returns a command that runs the task once on this machine.
  static Command here(Task task);

  /// Whether the launcher's own programs and modules are those of this machine.
  [[nodiscard]] bool submits_here() const { return via.empty() && kind != LauncherKind::ssh; }
};

/// Removes ibsim's library from LD_PRELOAD. It does not survive MPI's threads and forks, has only
/// ten slots, and hides the real RDMA devices.
void drop_simulator_library(Command& command);

}  // namespace ibccsweep
