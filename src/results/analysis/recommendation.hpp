#pragma once

#include <optional>
#include <string>
#include <vector>

#include "results/analysis/judge.hpp"
#include "results/analysis/metrics.hpp"
#include "support/choices.hpp"
#include "support/text.hpp"
#include "support/value.hpp"

namespace ibccsweep {

/// In the results directory of `tune`: its answer as JSON, which the report then opens with.
inline constexpr const char* kRecommendationFile = "tune.json";
/// It holds what `tune` was asked, and is there from the start, even if `tune` is interrupted.
inline constexpr const char* kRequestFile = "request.txt";

/// The answer of `tune`.
struct Recommendation {
  /// One measure, under what the fabric holds now and under the recommendation.
  struct Change {
    std::string name;
    std::string description;
    std::string assumption;  ///< how it departs from the main scenarios, if it does
    Metric metric;
    double before = 0;
    double after = 0;
    std::optional<double> ideal;  ///< what the hosts' own links would allow
    bool is_victim = false;
    Judgement judgement;

    /// As a share of `before`. Positive is better.
    [[nodiscard]] double gain() const { return before > 0 ? judgement.gain / before : 0; }
    [[nodiscard]] std::optional<double> share_of_links(double value) const {
      if (!ideal || value <= 0) return std::nullopt;
      return metric.direction == Direction::minimize ? *ideal / value : value / *ideal;
    }
  };

  /// `tune` advises to try a change that was only simulated, and to deploy one that was measured.
  enum class Advice : std::uint8_t { keep, try_it, deploy };
  static constexpr Choices<Advice, 3> kAdvice{{"keep", "try", "deploy"}};

  [[nodiscard]] bool proposes_change() const { return advice != Advice::keep; }

  Advice advice = Advice::keep;
  bool is_finished = true;  ///< false if the time was up first
  bool simulated = true;
  std::string verdict;
  std::string mechanism;
  Values settings;
  std::vector<Change> scenarios;
  std::vector<Change> checks;  ///< on other hosts, and under other assumptions
  Strings notes;
  Strings assumptions;
  std::string next_command;
};

}  // namespace ibccsweep
