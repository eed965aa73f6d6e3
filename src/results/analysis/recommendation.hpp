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

/// In the results directory of `tune`, this file holds its answer as JSON.
inline constexpr const char* kRecommendationFile = "tune.json";
/// It holds what `tune` was asked, and is there from the start, even if `tune` is interrupted.
inline constexpr const char* kRequestFile = "request.txt";

/// The answer of `tune`.
struct Recommendation {
  /// One measure, under what the fabric holds now and under a remedy.
  struct Change {
    std::string name;
    std::string description;
    std::string assumption;  ///< how its devices differ from the fabric's, if they do
    Metric metric;
    double before = 0;
    double after = 0;
    std::optional<double> ideal;  ///< what the hosts' own links would allow
    bool is_target = false;
    Judgement judgement;
    bool is_measured = false;
    /// Whether it is slower only because a neighbour that was held up now takes its share of a
    /// link.
    bool makes_room = false;
    bool is_headline = false;  ///< The terminal and the page show these, and the JSON has all.

    /// As a share of `before`. Positive is better.
    [[nodiscard]] double gain() const { return before > 0 ? judgement.gain / before : 0; }
    /// How many times as fast it is now. A flow that does not move at all counts as very slow.
    [[nodiscard]] double factor() const {
      constexpr double kLeast = 1e-3;
      const double ratio = std::max(after, kLeast) / std::max(before, kLeast);
      return metric.direction == Direction::maximize ? ratio : 1 / ratio;
    }
    [[nodiscard]] std::optional<double> share_of_links(double value) const {
      if (!ideal || value <= 0) return std::nullopt;
      return metric.direction == Direction::minimize ? *ideal / value : value / *ideal;
    }
    [[nodiscard]] std::string full_description() const {
      return description + (assumption.empty() ? "" : ", with " + assumption);
    }
  };

  enum class RemedyKind : std::uint8_t { today, cc_off, tuned_cc, service_level, against };
  static constexpr Choices<RemedyKind, 5> kRemedyKinds{
      {"today", "cc-off", "tuned-cc", "service-level", "against"}};

  /// A remedy that was weighed, or today's settings.
  struct Option {
    RemedyKind remedy = RemedyKind::today;
    std::string name;
    double gain = 0;  ///< the share by which the targets are faster, on their geometric mean
    double worst_loss = 0;
    std::string worst_case;  ///< It is empty if nothing loses.
    bool is_measured = false;
    bool is_chosen = false;
  };

  /// An option of opensm.conf, or a value of a policy, that the remedy changes.
  struct ChangedValue {
    std::string name;
    std::optional<std::string> before;  ///< nothing if it is not set
    std::string after;
    std::string unit;
    std::string meaning;
    bool is_unpublished = false;  ///< whether it lies outside all real policies that are known
  };

  /// `tune` advises to try a change that was only simulated, and to deploy one that was measured.
  enum class Advice : std::uint8_t { keep, try_it, deploy };
  static constexpr Choices<Advice, 3> kAdvice{{"keep", "try", "deploy"}};

  [[nodiscard]] bool proposes_change() const { return advice != Advice::keep; }
  /// The option that is recommended. There is none for `keep`.
  [[nodiscard]] std::optional<Option> chosen() const {
    const auto found = std::ranges::find_if(options, &Option::is_chosen);
    return proposes_change() && found != options.end() ? std::optional(*found) : std::nullopt;
  }

  Advice advice = Advice::keep;
  bool is_finished = true;  ///< false if the time was up first
  bool simulated = true;
  std::string verdict;
  std::string mechanism;
  std::vector<Option> options;
  Values settings;
  std::vector<ChangedValue> changes;
  Strings files;
  std::vector<Change> scenarios;
  std::vector<Change> checks;  ///< what the attacks have found
  Strings evidence;            ///< what was measured, and what only simulated
  Strings notes;
  Strings assumptions;
  std::string next_command;
  std::string undo;
};

}  // namespace ibccsweep
