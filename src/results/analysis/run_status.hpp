#pragma once

#include "results/index/results.hpp"

namespace ibccsweep {

enum class RunState : std::uint8_t { running, finished, stopped, killed };
inline constexpr Choices<RunState, 4> kRunStates{{"running", "finished", "stopped", "killed"}};

/// How far a campaign has come.
struct RunStatus {
  /// Throws InputError if `directory` holds no results.
  explicit RunStatus(const Path& directory);

  std::string name;
  RunState state = RunState::stopped;
  std::string writer;  ///< This names the process that holds the directory, if one does.
  std::string tally;
  std::uint64_t done = 0;
  std::uint64_t planned = 0;
  std::uint64_t failed = 0;
  std::optional<Seconds> left;  ///< This assumes the pace of the latest run.
  std::string last;             ///< This line describes the latest trial.
  std::string leader;           ///< This line describes the best point so far.
  bool simulated = false;
  bool verified = false;
  bool stand_in = false;
  bool lacks_verification = false;
};

}  // namespace ibccsweep
