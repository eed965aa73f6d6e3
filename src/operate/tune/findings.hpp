#pragma once

#include <optional>
#include <string>
#include <vector>

#include "operate/tune/leaders.hpp"
#include "results/analysis/recommendation.hpp"
#include "results/analysis/standings.hpp"

namespace ibccsweep::tuning {

/// A setting must make the victims this many times as fast to be recommended.
inline constexpr double kWorthAChange = 1.1;

/// What the trials of one stage say of its candidates.
class StageFindings {
 public:
  /// Throws Error if the settings that the fabric holds now have no result.
  StageFindings(Stage stage, Path directory);
  StageFindings(const StageFindings&) = delete;
  StageFindings& operator=(const StageFindings&) = delete;
  ~StageFindings() = default;

  [[nodiscard]] const Results& results() const { return results_; }
  [[nodiscard]] const Standings& standings() const { return standings_; }
  /// What the fabric holds now.
  [[nodiscard]] const Standing& baseline() const {
    return *standings_.baseline_for({}, Baseline::current);
  }
  /// Null unless the stage tries it.
  [[nodiscard]] const Standing* cc_off() const {
    return standings_.baseline_for({}, Baseline::cc_off);
  }
  [[nodiscard]] Candidate candidate(const Standing& standing) const;

  /// The points that lose no more than the tolerance anywhere, and free the victims by enough to be
  /// worth a change; the best first.
  [[nodiscard]] std::vector<const Standing*> harmless_gains() const;

  /// How many times as fast the victims are under it.
  [[nodiscard]] double victim_factor(const Standing& standing) const;

  /// For each measure that it was run for.
  [[nodiscard]] std::vector<Recommendation::Change> changes(const Standing& standing) const {
    return changes(baseline(), standing);
  }
  [[nodiscard]] std::vector<Recommendation::Change> changes(const Standing& from,
                                                            const Standing& to) const;
  [[nodiscard]] double worst_gain(const Standing& standing) const;

  [[nodiscard]] Tradeoff tradeoff(const Standing& standing) const {
    return {candidate(standing), victim_factor(standing), -worst_gain(standing)};
  }

  /// The scenarios in which its flows were not steady by the end of the simulated time.
  [[nodiscard]] Strings unsettled(const Standing& standing) const;

  /// Whether a hotspot's senders were slowed as far as its settings allow, so that more might help.
  [[nodiscard]] bool reaches_limit(const Standing& standing) const;

  /// The scenario with a victim and the most senders, under the main assumptions.
  [[nodiscard]] const Scenario& widest_hotspot() const;
  /// From the start of a simulated hotspot until its victim has half of its gain. Nothing unless
  /// the victim's rate doubles.
  [[nodiscard]] std::optional<Seconds> time_to_free(const Standing& standing,
                                                    const Scenario& hotspot) const;

 private:
  /// None if the scenario was not run.
  [[nodiscard]] std::vector<Values> flows_of(const Standing& standing, const Scenario& scenario,
                                             std::string_view group) const;

  Stage stage_;
  Path directory_;
  Results results_;
  Standings standings_;
};

}  // namespace ibccsweep::tuning
