#pragma once

#include <span>
#include <string>
#include <string_view>

#include "support/environment.hpp"
#include "support/files.hpp"
#include "support/text.hpp"
#include "support/time.hpp"

// Pieces of bash for hosts on which nothing of ours need be installed. All foreign text in them is
// quoted, so that it arrives as it was typed.
namespace ibccsweep::script {

/// Quotes `text` as one word for the shell.
std::string quote(std::string_view text);
std::string quote_all(const Strings& arguments);

/// Enters `directory` if the host has it, and sets the variables.
std::string enter(const Path& directory, const EnvironmentChanges& environment);

/// Loads the modules, or exits. The array `_loaded` then has `-x NAME` for each variable that
/// changed.
std::string load(const Strings& modules);

/// What a watchdog says when it gives up on us.
inline constexpr std::string_view kNoHeartbeat = "ibccsweep-tether: the heartbeat has stopped";

struct Watchdog {
  /// This is the longest wait for a heartbeat. It is unset if the watchdog has no heartbeat pipe.
  std::optional<Seconds> silence;
  bool listens = false;  ///< whether the command reads the heartbeat pipe too
  /// One copy runs for each of these, with IBCCSWEEP_RANK set. If it is empty, one copy runs.
  std::span<const std::size_t> ranks;
};

/// Runs "$@" for as long as lines come on standard input, and exits with its status. When the
/// command ends, the input ends or falls silent, or a signal comes, it ends all that the command
/// has started: SIGTERM, and SIGKILL 3 s later.
std::string watchdog(const Watchdog& how);

}  // namespace ibccsweep::script
