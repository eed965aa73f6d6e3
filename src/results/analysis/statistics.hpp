#pragma once

#include <optional>
#include <span>
#include <vector>

namespace ibccsweep {

struct Interval {
  double low = 0;
  double high = 0;
};

/// Summarises a sample, which must not be empty.
struct Summary {
  std::size_t count = 0;
  double mean = 0;
  double median = 0;
  /// The variance is 0 for one value. It is a long double, since squares may overflow a double.
  long double variance = 0;

  explicit Summary(std::vector<double> values);
  /// Returns Student's 95% interval for the mean, or nothing for a single value.
  [[nodiscard]] std::optional<Interval> interval() const;
};

/// The mean of one sample less that of another, by Welch: their variances may differ.
class Contrast {
 public:
  /// Returns nothing unless both samples have at least two values.
  static std::optional<Contrast> between(const Summary& first, const Summary& second);

  /// Returns the two-sided p-value.
  [[nodiscard]] double p_value() const;
  /// Returns the 95% interval. If the first sample was chosen as the best of `rivals`, its mean is
  /// likely too high, and the lower end is moved down by Bonferroni's rule.
  [[nodiscard]] Interval interval(std::size_t rivals = 1) const;

 private:
  Contrast(long double difference, long double error, double freedom)
      : difference_(difference), error_(error), freedom_(freedom) {}

  long double difference_;
  long double error_;
  double freedom_;
};

/// Adjusts p-values by Holm's method, so that the chance of any false alarm among them is 5%.
std::vector<double> adjusted(const std::vector<double>& p_values);

/// Returns Spearman's correlation, allowing for ties. There is none for fewer than three pairs, or
/// if all values of one side are equal.
std::optional<double> rank_correlation(std::span<const double> first,
                                       std::span<const double> second);

struct Trend {
  double change = 0;  ///< of the fitted line, from the first time to the last
  double p_value = 1;
};

/// Fits a line by least squares. There must be two different times.
Trend trend_of(std::span<const double> times, std::span<const double> values);

/// The share of the values' variance that their groups explain, less what chance would (omega
/// squared). From 0 to 1.
double explained_share(const std::vector<std::vector<double>>& groups);

}  // namespace ibccsweep
