#pragma once

#include <span>

#include "results/analysis/statistics.hpp"
#include "support/choices.hpp"
#include "support/direction.hpp"

// The one place that decides whether a gain or a loss counts. `best`, `compare`, `tune` and the
// report all ask here.

namespace ibccsweep {

/// The share of a figure that counts as not worth a worry, unless the user names another. A smaller
/// one would take many more repeats to tell from noise.
inline constexpr double kUsualTolerance = 0.03;

/// The trials of one figure, without and with a change.
struct BeforeAndAfter {
  Summary before;
  Summary after;
  Direction direction = Direction::maximize;
};

/// What a change is held to.
struct Standard {
  double tolerance =
      kUsualTolerance;  ///< the gain or loss, as a share of `before`, that does not matter
  /// The points that `after` was chosen from as the best. Its mean is then likely to be a lucky
  /// one.
  std::size_t rivals = 1;
  /// How often the trials may be judged as they grow. Each look is another chance of a false alarm.
  std::size_t looks = 1;
  bool is_exact = false;  ///< Single trials of the model are taken as they are.
};

enum class Ruling : std::uint8_t {
  real_gain,  ///< It is greater than the tolerance, and greater than chance would make it.
  real_loss,
  /// It is measured within the tolerance, and the trials rule out a loss of twice the tolerance.
  within_tolerance,
  too_noisy,
};

inline constexpr Choices<Ruling, 4> kRulings{
    {"real-gain", "real-loss", "within-tolerance", "too-noisy"}};

struct Judgement {
  Ruling ruling = Ruling::too_noisy;
  double gain = 0;  ///< The difference of the means. Positive is better, whatever the direction.
  std::optional<Interval> interval;        ///< of the gain, at 95%; nothing for single trials
  std::optional<double> p_value;           ///< adjusted for all that was judged together
  bool is_beyond_chance = false;           ///< whatever its size
  bool loses_more_than_tolerated = false;  ///< by the means alone, which may be chance
  /// Whether the trials show that nothing is lost beyond the tolerance. A gain that is too noisy to
  /// be called real can still show that.
  bool is_harmless = false;
};

/// The chance that any of these is called real by mistake is 5% in all.
std::vector<Judgement> judge(std::span<const BeforeAndAfter> figures, const Standard& standard);

inline Judgement judge(const BeforeAndAfter& figure, const Standard& standard) {
  return judge(std::span(&figure, 1), standard).front();
}

}  // namespace ibccsweep
