#include "model/settling.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

// The limits here were chosen on about 2,000 incasts under random settings, so that a settled
// figure is within 10% of a run ten times as long. bench/settling.py checks that on other settings.
namespace ibccsweep::model {
namespace {

/// The shares by which the two halves of a window may differ.
constexpr double kRateDrift = 0.05;
constexpr double kLatencyDrift = 0.1;
constexpr double kAllowanceDrift = 0.15;
constexpr double kTrendDrift = 0.005;

/// Senders that have regained less than this share of their rates still remember how they started.
constexpr double kRegainedOnAverage = 0.5;
/// The largest standard error of a group's total rate, as a share.
constexpr double kTotalError = 0.025;
/// If the slowest flow is within this share of the mean, a longer run can hardly raise it. But
/// senders start out equal, so they must also have regained enough to have had time to part.
constexpr double kNearlyEqual = 0.035;
constexpr double kRegainedToPart = 0.8;
/// A larger gap may be lasting or may be chance. The parts of a window tell which, but only if
/// every sender has regained its rate this many times, so that they are nearly independent.
constexpr double kRegainedByEach = 8;
constexpr double kSlowestError = 0.05;

/// The mean of n random rests has a standard error of 0.58 / sqrt(n), which here is under 5%.
constexpr double kLeastRests = 150;

using Halves = std::array<double, 2>;

double sum_of(std::span<const double> values) {
  return std::accumulate(values.begin(), values.end(), 0.0);
}

Halves halves_of(const ByPart& parts) {
  return {sum_of(std::span(parts).first<kWindowParts / 2>()),
          sum_of(std::span(parts).last<kWindowParts / 2>())};
}

bool agree(const Halves& halves, double share, double slack) {
  return std::abs(halves[0] - halves[1]) <= (share * std::ranges::max(halves)) + slack;
}

/// Whether each part goes on where the last was heading, which chance does once in 20,000 windows.
bool has_trend(const ByPart& parts) {
  return std::ranges::adjacent_find(parts, std::less_equal()) == parts.end() ||
         std::ranges::adjacent_find(parts, std::greater_equal()) == parts.end();
}

/// The variance of the parts' sum, if they are independent.
double variance_of_sum(const ByPart& parts) {
  const double mean = sum_of(parts) / kWindowParts;
  double squares = 0;
  for (const double part : parts) squares += (part - mean) * (part - mean);
  return squares * kWindowParts / (kWindowParts - 1);
}

/// The flows of a group that send more than probes, taken together.
struct GroupCourse {
  double flows = 0;
  ByPart bytes{};
  ByPart allowed{};
  double rests = 0;
  double least_bytes = std::numeric_limits<double>::max();
  // These are of the flows that CC held back.
  double held = 0;
  double regained = 0;
  double least_regained = std::numeric_limits<double>::max();
  double variance = 0;

  void add(const FlowCourse& flow, const ByPart& its_bytes) {
    ++flows;
    std::ranges::transform(bytes, its_bytes, bytes.begin(), std::plus());
    std::ranges::transform(allowed, flow.allowed, allowed.begin(), std::plus());
    rests += flow.rests;
    least_bytes = std::min(least_bytes, sum_of(its_bytes));
    if (!flow.regained) return;
    ++held;
    regained += *flow.regained;
    least_regained = std::min(least_regained, *flow.regained);
    variance += variance_of_sum(its_bytes);
  }

  /// A difference of two packets comes only from where the halves are cut. With random rests,
  /// counts of n rounds differ by a standard deviation of up to 0.8 sqrt(n), and three times that
  /// is allowed.
  [[nodiscard]] bool has_level_rate(unsigned mtu) const {
    const double by_chance = rests > 0 ? 2.4 / std::sqrt(rests / 2) : 0;
    return agree(halves_of(bytes), kRateDrift + by_chance, 2.0 * mtu);
  }

  /// The rate can stay flat for long while the senders are slowed more and more.
  [[nodiscard]] bool has_level_allowance() const {
    return agree(halves_of(allowed), has_trend(allowed) ? kTrendDrift : kAllowanceDrift, 0);
  }

  // CC marks at random, so the rates that it leaves wander, and must be averaged for long enough.

  [[nodiscard]] bool knows_total() const {
    return std::sqrt(variance_of_sum(bytes)) <= kTotalError * sum_of(bytes);
  }

  [[nodiscard]] bool knows_slowest() const {
    const bool are_equal = least_bytes >= (1 - kNearlyEqual) * sum_of(bytes) / flows;
    if (are_equal && regained >= kRegainedToPart * held) return true;
    // The lowest of n equal flows lies about sqrt(2 ln n) standard errors below their mean.
    const double too_low_by = std::sqrt(variance / held * ((2 * std::log(held)) + 1));
    return least_regained >= kRegainedByEach && too_low_by <= kSlowestError * least_bytes;
  }
};

}  // namespace

double regained_for_its_loss(double regained, double share) {
  constexpr double kSlightLoss = 0.25;
  return regained / std::clamp((1 - share) / kSlightLoss, 1e-3, 1.0);
}

bool has_settled(std::span<const FlowCourse> group, const WindowRules& window) {
  constexpr double kLatencySlackUs = 1;
  GroupCourse all;
  for (const FlowCourse& flow : group) {
    if (flow.lacks_result || flow.longest_memory > window.length) return false;
    if (flow.latency_us && !agree(*flow.latency_us, kLatencyDrift, kLatencySlackUs)) return false;
    if (flow.bytes) all.add(flow, *flow.bytes);
  }
  if (!all.has_level_rate(window.mtu) || (all.rests > 0 && all.rests < kLeastRests)) return false;
  if (all.held == 0) return true;
  if (all.regained < kRegainedOnAverage * all.held) return false;
  // Random rests scatter the rates far more than CC does, and all settings get the same rests.
  if (all.rests > 0) return true;
  return all.has_level_allowance() && all.knows_total() &&
         (!window.awaits_slowest_flow || all.knows_slowest());
}

}  // namespace ibccsweep::model
