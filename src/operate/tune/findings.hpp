#pragma once

#include "operate/scenario_campaign.hpp"
#include "operate/tune/appraisal.hpp"
#include "results/analysis/standings.hpp"

namespace ibccsweep::tuning {

/// What the trials of one stage on a site say of its remedies.
class StageFindings {
 public:
  /// Whether a remedy speeds up a target, and costs no more than the tolerance anywhere.
  enum class Assessment : std::uint8_t { passes, fails, too_noisy };

  /// Throws Error if the settings that the fabric holds now have no result.
  StageFindings(ScenarioCampaign stage, Results results, double tolerance);
  StageFindings(const StageFindings&) = delete;
  StageFindings& operator=(const StageFindings&) = delete;
  ~StageFindings() = default;

  [[nodiscard]] const ScenarioCampaign& stage() const { return stage_; }
  [[nodiscard]] const Results& results() const { return results_; }
  /// Losses are then counted against CC off, as the Appraiser does.
  [[nodiscard]] bool is_today_worse_than_off() const { return is_today_worse_than_off_; }

  /// A judged change for each measure. There are none unless both remedies have a result.
  [[nodiscard]] Changes changes(const Remedy& from, const Remedy& to) const;
  [[nodiscard]] Assessment assess(const Remedy& remedy) const;
  [[nodiscard]] Appraisal appraise(const Remedy& remedy) const;

  /// A sentence on the trials that have failed, if any has.
  [[nodiscard]] std::optional<std::string> describe_failures() const;

 private:
  [[nodiscard]] const Standing* standing(const Remedy& remedy) const;
  [[nodiscard]] Changes losses(const Remedy& remedy) const;

  ScenarioCampaign stage_;
  Results results_;
  Standings standings_;
  Standard standard_;
  bool is_today_worse_than_off_ = false;
};

}  // namespace ibccsweep::tuning
