#pragma once

#include "results/analysis/judge.hpp"
#include "results/analysis/metrics.hpp"
#include "results/analysis/standings.hpp"

namespace ibccsweep {

enum class Outcome : std::uint8_t {
  better,      ///< The winner's whole interval lies above the baseline.
  no_better,   ///< The winner is not ahead of the baseline by more than chance.
  unconfirmed  ///< There is no baseline, or there are too few trials to tell.
};

inline constexpr Choices<Outcome, 3> kOutcomes{{"better", "no-better", "unconfirmed"}};

/// Which point won, and how sure that is.
///
/// Where the leaders were run again, only those fresh trials count: the ones that made a point a
/// leader are likely to be lucky ones.
struct Conclusion {
  /// Throws Error if no point is feasible, and InputError if none has a score.
  explicit Conclusion(const Standings& standings);

  std::vector<const Standing*> ranked;  ///< The winner need not be the first of these.
  const Standing* winner = nullptr;
  bool confirmed = false;
  std::size_t rivals = 0;  ///< The winner was chosen from this many points, itself included.
  std::optional<Summary> score;

  const Standing* baseline = nullptr;  ///< This is `cc-off` if the run has that baseline.
  std::optional<Summary> baseline_score;
  std::optional<Judgement> judgement;  ///< of the winner against that baseline
  Outcome outcome = Outcome::unconfirmed;

  /// These leaders failed, or broke a constraint, when they were run again.
  std::vector<const Standing*> refuted;
  std::vector<const Standing*> behind;  ///< These are behind the winner by more than chance.
  std::vector<const Standing*> ties;    ///< These may be as good as the winner, the best first.

 private:
  void choose_winner(const Standings& standings);
  void compare_with_baseline(const Standings& standings);
  void find_ties(const Standings& standings);
};

/// The axes by how much of the variance in score each explains on its own, the most first.
/// One that has a single point at each value cannot be told from noise, and is left out.
std::vector<std::pair<std::string, double>> axis_shares(const Standings& standings);

/// Returns the feasible points that no other beats on one aim without losing on another. They are
/// sorted by the first aim.
std::vector<const Standing*> pareto_front(const Standings& standings,
                                          const std::vector<Metric>& aims);

}  // namespace ibccsweep
