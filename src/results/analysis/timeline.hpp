#pragma once

#include "results/index/results.hpp"

namespace ibccsweep {

/// Which hosts did what, and when, by the wall clock.
struct Timeline {
  /// A run of neighbouring entries in `hosts`.
  struct Range {
    std::size_t first = 0;
    std::size_t count = 0;
  };

  /// A kind of task. The first is applying the settings, on all hosts; the others are workloads.
  struct Kind {
    std::string name;
    std::string alongside;
    std::vector<Range> hosts;
  };

  struct Task {
    const Trial* trial = nullptr;
    std::size_t kind = 0;
    Seconds start{0};  ///< since `origin`
    Seconds end{0};
  };

  explicit Timeline(const Results& results);

  Strings hosts;
  std::vector<Kind> kinds;
  std::vector<Task> tasks;
  WallTime origin = WallTime::max();
};

}  // namespace ibccsweep
