#pragma once

#include "operate/tune/leaders.hpp"
#include "results/analysis/recommendation.hpp"
#include "results/analysis/standings.hpp"

namespace ibccsweep::tuning {

/// A setting must make the victims faster by more than this share to be worth a change to a fabric.
inline constexpr double kWorthAChange = 0.1;

/// On a site, the candidates are judged after each of these numbers of rounds, until the judge can
/// tell. The last is enough for trials that scatter by 3%, as tests/operate/findings_test.cpp
/// shows.
inline constexpr std::array<unsigned, 5> kRoundsToJudgeAfter{3, 5, 8, 13, 21};

/// What the trials of one stage say of its candidates.
class StageFindings {
 public:
  /// Whether a candidate frees the victims, and costs no more than the tolerance anywhere.
  enum class Assessment : std::uint8_t { passes, fails, too_noisy };

  /// Throws Error if the settings that the fabric holds now have no result.
  StageFindings(ScenarioCampaign stage, Results results);
  StageFindings(const StageFindings&) = delete;
  StageFindings& operator=(const StageFindings&) = delete;
  ~StageFindings() = default;

  [[nodiscard]] const Results& results() const { return results_; }
  [[nodiscard]] const Standings& standings() const { return standings_; }
  [[nodiscard]] double tolerance() const { return standard_.tolerance; }
  /// The trials of what the fabric holds now.
  [[nodiscard]] const Standing& baseline() const {
    return *standings_.baseline_for({}, Baseline::current);
  }
  /// Null unless the stage tries CC off.
  [[nodiscard]] const Standing* cc_off() const {
    return standings_.baseline_for({}, Baseline::cc_off);
  }
  [[nodiscard]] Candidate candidate(const Standing& standing) const;

  [[nodiscard]] Assessment assess(const Standing& standing) const;
  /// The points with that assessment, the one with the fastest victims first.
  [[nodiscard]] std::vector<const Standing*> points_that(Assessment assessment) const;
  [[nodiscard]] std::vector<const Standing*> harmless_gains() const {
    return points_that(Assessment::passes);
  }
  /// Whether no point has passed yet, and more rounds might let one pass.
  [[nodiscard]] bool is_undecided() const {
    return harmless_gains().empty() && !points_that(Assessment::too_noisy).empty();
  }

  /// How many times as fast the victims are under a point as they are now.
  [[nodiscard]] double victim_factor(const Standing& standing) const;
  /// A judged change for each measure that the point was run for.
  [[nodiscard]] std::vector<Recommendation::Change> changes(const Standing& standing) const {
    return changes(baseline(), standing);
  }
  [[nodiscard]] std::vector<Recommendation::Change> changes(const Standing& from,
                                                            const Standing& to) const;
  [[nodiscard]] Tradeoff tradeoff(const Standing& standing) const;

  /// The scenarios in which the point's flows were not steady by the end of the simulated time.
  [[nodiscard]] Strings unsettled(const Standing& standing) const;
  /// Whether a hotspot's senders were slowed as far as the point allows, so that more might help.
  [[nodiscard]] bool reaches_limit(const Standing& standing) const;
  /// The scenario with a victim and the most senders, under the main assumptions.
  [[nodiscard]] const Scenario& widest_hotspot() const;
  /// The time from the start of that hotspot within which its victim has half of its gain. Nothing
  /// unless the victim's rate doubles.
  [[nodiscard]] std::optional<Seconds> time_to_free(const Standing& standing) const;

 private:
  ScenarioCampaign stage_;
  Results results_;
  Standings standings_;
  Standard standard_;
};

}  // namespace ibccsweep::tuning
