#pragma once

#include <map>

#include "support/direction.hpp"
#include "support/sql/expression.hpp"

namespace ibccsweep {

/// In an expression, `baseline_victim_gbps` is that metric of the point's baseline.
inline constexpr std::string_view kBaselinePrefix = "baseline_";

struct Campaign;

/// The names that a campaign's objective and expectations may use. It also sets the campaign's
/// aliases, and throws InputError if two metrics, parameters or columns share a name.
Scope trial_scope(Campaign& campaign);

struct Objective {
  Objective(Expression its_score, Direction its_direction, std::vector<Expression> its_constraints,
            const Scope& scope);

  Expression score;
  Direction direction = Direction::maximize;
  std::vector<Expression> constraints;
  /// For each constraint that compares two numbers, the share by which it holds. The share is
  /// negative if the constraint fails.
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

  /// Whether the score, a constraint or an expectation uses a name that `is_wanted` accepts.
  [[nodiscard]] bool uses(const std::function<bool(const std::string&)>& is_wanted) const;
  /// Whether a score or an expectation refers to a baseline's metrics.
  [[nodiscard]] bool uses_baseline() const;
};

}  // namespace ibccsweep
