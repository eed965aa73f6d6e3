#pragma once

#include "results/analysis/standings.hpp"

namespace ibccsweep {

enum class Outcome : std::uint8_t {
  better,      ///< its whole interval lies above the baseline
  no_better,   ///< it is not ahead, or not by more than chance would put it
  unconfirmed  ///< it is ahead, with too few trials to say by how much; or there is no baseline
};

inline constexpr Choices<Outcome, 3> kOutcomes{{"better", "no-better", "unconfirmed"}};

/// Which point won, and how sure that is.
///
/// Where the leaders were run again, only those fresh trials count: the ones that made a point a
/// leader are likely to be lucky ones.
struct Conclusion {
  /// Throws Error if no point is feasible, and InputError if none has a score.
  explicit Conclusion(const Standings& standings);

  std::vector<const Standing*> ranked;  ///< by Standings::ranked; the winner need not be first
  const Standing* winner = nullptr;
  bool confirmed = false;
  std::size_t rivals = 0;  ///< the points that it was chosen from, itself included
  std::optional<Summary> score;

  const Standing* baseline = nullptr;  ///< `cc-off` if there is one
  std::optional<Summary> baseline_score;
  std::optional<double> gain;  ///< positive if it is better, whichever way the score goes
  std::optional<Interval> gain_interval;
  Outcome outcome = Outcome::unconfirmed;

  std::vector<const Standing*>
      refuted;  ///< leaders that failed, or were not feasible, when run again
  std::vector<const Standing*> behind;  ///< by more than chance
  std::vector<const Standing*> ties;    ///< those that cannot be told from it, the best first

 private:
  void choose_winner(const Standings& standings);
  void compare_with_baseline(const Standings& standings);
  void find_ties(const Standings& standings);
};

/// The axes by how much of the variance in score each explains on its own, the most first.
/// One that has a single point at each value cannot be told from noise, and is left out.
std::vector<std::pair<std::string, double>> axis_shares(const Standings& standings,
                                                        const Space& space);

/// A metric, and which way is better.
struct Aim {
  std::string metric;
  Direction direction = Direction::maximize;
};

/// The feasible points that no other beats on one aim without losing on another, by the first aim.
std::vector<const Standing*> pareto_front(const Standings& standings, const std::vector<Aim>& aims);

}  // namespace ibccsweep
