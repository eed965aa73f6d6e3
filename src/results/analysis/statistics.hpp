#pragma once

#include <optional>
#include <span>
#include <vector>

namespace ibccsweep {

struct Interval {
  double low = 0;
  double high = 0;
};

/// Of a sample that is not empty.
struct Summary {
  std::size_t count = 0;
  double mean = 0;
  double median = 0;
  /// 0 for one value. It is long, since the square of a large double does not fit in one.
  long double variance = 0;

  explicit Summary(std::vector<double> values);
  /// Student's, at 95%, for the mean. Nothing for one value.
  [[nodiscard]] std::optional<Interval> interval() const;
};

/// The mean of one sample less that of another, by Welch: their variances may differ.
class Contrast {
 public:
  /// Nothing unless both have two values.
  static std::optional<Contrast> between(const Summary& first, const Summary& second);

  /// Two-sided.
  [[nodiscard]] double p_value() const;
  /// At 95%. If the first sample was chosen as the best of `rivals`, its mean is likely too high,
  /// and the lower end is moved down by Bonferroni's rule.
  [[nodiscard]] Interval interval(std::size_t rivals = 1) const;

 private:
  Contrast(long double difference, long double error, double freedom)
      : difference_(difference), error_(error), freedom_(freedom) {}

  long double difference_;
  long double error_;
  double freedom_;
};

/// Holm's adjustment, so that 5% is the chance of any false alarm among them all.
std::vector<double> adjusted(const std::vector<double>& p_values);

/// Spearman's, with ties. Nothing for under three pairs, or if one side is all alike.
std::optional<double> rank_correlation(std::span<const double> first,
                                       std::span<const double> second);

struct Trend {
  double change = 0;  ///< of the fitted line, from the first time to the last
  double p_value = 1;
};

/// By least squares. There must be two different times.
Trend trend_of(std::span<const double> times, std::span<const double> values);

/// The share of the values' variance that their groups explain, less what chance would (omega
/// squared). From 0 to 1.
double explained_share(const std::vector<std::vector<double>>& groups);

}  // namespace ibccsweep
