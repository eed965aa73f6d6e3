#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "process/child.hpp"
#include "support/choices.hpp"

namespace ibccsweep {

enum class LauncherKind : std::uint8_t { local, mpirun, slurm, ssh };

inline constexpr Choices<LauncherKind, 4> kLauncherKinds{{"local", "mpirun", "slurm", "ssh"}};

/// Where a command's ranks go.
struct Placement {
  Strings hosts;  ///< none leaves the choice to the launcher
  std::optional<unsigned> ranks;
  std::optional<unsigned> ranks_per_host;

  /// `ranks`, or as many as fill every host.
  [[nodiscard]] std::size_t total() const;
  /// `ranks_per_host`, or the fewest that make room for all ranks.
  [[nodiscard]] std::size_t per_host() const;
};

struct Launcher {
  LauncherKind kind = LauncherKind::local;
  Strings arguments;

  /// The commands that start `command` on every rank.
  [[nodiscard]] std::vector<Command> launch(Command command, const Placement& placement) const;
};

}  // namespace ibccsweep
