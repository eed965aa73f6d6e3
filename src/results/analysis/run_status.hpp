#pragma once

#include "results/index/results.hpp"
#include "results/index/writer_lock.hpp"

namespace ibccsweep {

enum class RunState : std::uint8_t { running, finished, stopped, killed };
inline constexpr Choices<RunState, 4> kRunStates{{"running", "finished", "stopped", "killed"}};

/// How far a campaign has come.
struct RunStatus {
  /// `holder` is the process that has taken their directory, if any has.
  RunStatus(const Results& results, const std::optional<Holder>& holder);

  /// Throws InputError if `directory` holds no results.
  static RunStatus of(const Path& directory);

  std::string name;
  RunState state = RunState::stopped;
  std::string writer;  ///< empty if there is none
  std::string tally;
  std::uint64_t done = 0;
  std::uint64_t planned = 0;
  std::uint64_t failed = 0;
  std::optional<Seconds> left;  ///< at the pace of the latest run
  std::string last;             ///< the latest trial, in a line
  std::string leader;           ///< the best point so far, in a line
  bool simulated = false;
  bool verified = false;
  bool stand_in = false;
  bool lacks_verification = false;
};

}  // namespace ibccsweep
