#pragma once

#include "cc/dcqcn/fields.hpp"
#include "model/units.hpp"
#include "support/rate.hpp"

namespace ibccsweep::dcqcn {

/// An adapter's reaction point parameters, in the model's units. Rates are in Mb/s.
struct Reaction {
  explicit Reaction(const Settings& settings);

  bool reacts;
  bool always_clamps;
  bool clamps_after_timer;
  model::Time increase_period;  ///< 0 for never
  double increase_bits;         ///< 0 for never
  unsigned phase_length;
  double max_rate;  ///< 0 for none
  double additive_step;
  double hyper_step;
  double cut_per_alpha;
  double least_remainder;
  double min_rate;
  double first_rate;  ///< 0 for the link's
  double alpha_memory;
  model::Time alpha_period;  ///< 0 for never
  model::Time cut_period;
  double first_alpha;
};

/// The rate of one queue pair under DCQCN. Its timers need no events: each call first catches up
/// with them. docs/dcqcn.md has the rules.
class RateLimiter {
 public:
  /// `reaction` must outlive it.
  RateLimiter(const Reaction& reaction, Gbps line_rate);

  void take_notice(model::Time now);
  /// As CongestionControl::pause_after.
  std::optional<model::Time> pause_after(model::Time now, model::Time packet_time);
  void catch_up(model::Time now) {
    if (now >= std::min(next_cut_, next_increase_)) run_timers(now);
  }

  [[nodiscard]] Gbps rate() const { return Gbps(rate_ / 1000); }
  [[nodiscard]] double share_of_line() const { return rate_ / line_; }
  [[nodiscard]] bool is_recovering() const { return is_active_ && rate_ < 0.99 * ceiling_; }
  /// As CongestionControl::Throttling::regained.
  [[nodiscard]] double regained() const { return regained_; }
  /// The time over which alpha averages the notices.
  [[nodiscard]] model::Time alpha_memory() const {
    return static_cast<model::Time>(static_cast<double>(reaction_->alpha_period) /
                                    (1 - reaction_->alpha_memory));
  }

 private:
  void run_timers(model::Time now);
  void update_alpha(model::Time now);
  void cut(model::Time now);
  void increase();
  /// How long it takes to earn `bits`, at a rate that rises on the way if no notice comes.
  [[nodiscard]] model::Time time_for(double bits, model::Time now) const;

  const Reaction* reaction_;
  double line_;
  double ceiling_;
  double rate_;
  double target_;
  double alpha_ = 0;  ///< in 1024ths
  double regained_ = 0;
  double bits_since_increase_ = 0;
  unsigned increases_ = 0;  ///< since the last cut
  bool is_active_ = false;  ///< it has had a notice
  bool must_clamp_ = false;
  bool noticed_since_alpha_ = false;
  model::Time activated_ = 0;
  model::Time next_alpha_ = model::kNever;
  model::Time next_cut_ = model::kNever;  ///< only while a notice waits for it
  model::Time next_increase_ = model::kNever;
  model::Time free_from_ = 0;  ///< when its last pause ended
};

}  // namespace ibccsweep::dcqcn
