#pragma once

#include <map>

#include "support/direction.hpp"
#include "support/sql/expression.hpp"

namespace ibccsweep {

/// In an expression, `baseline_victim_gbps` is that metric of the point's baseline.
inline constexpr std::string_view kBaselinePrefix = "baseline_";

struct Objective {
  Expression score;
  Direction direction = Direction::maximize;
  std::vector<Expression> constraints;
  /// For each constraint that compares two numbers: by what share it holds, or if negative fails.
  std::map<std::size_t, Expression> margins;
};

/// What a campaign says about judging a trial.
struct Goals {
  /// Short names of flow metrics, such as `victim_gbps`, and what they stand for.
  std::map<std::string, std::string> aliases;
  std::optional<Objective> objective;
  std::vector<Expression> expectations;

  [[nodiscard]] Direction direction() const {
    return objective ? objective->direction : Direction::maximize;
  }

  /// Whether a score or an expectation refers to a baseline's metrics.
  [[nodiscard]] bool uses_baseline() const;
};

}  // namespace ibccsweep
