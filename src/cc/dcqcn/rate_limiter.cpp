#include "cc/dcqcn/rate_limiter.hpp"

#include <algorithm>
#include <cmath>

namespace ibccsweep::dcqcn {
namespace {

using model::kNever;
using model::Time;

constexpr Time kMicrosecond = 1'000'000;
constexpr double kAlphaScale = 1024;
constexpr double kBitsPerResetUnit = 64 * 8;

Time time_at(double bits, double rate) { return static_cast<Time>(bits / rate * kMicrosecond); }

}  // namespace

Reaction::Reaction(const Settings& settings)
    : reacts(settings.get("enable_react") != 0),
      always_clamps(settings.get("enable_clamp_tgt_rate") != 0),
      clamps_after_timer(settings.get("enable_clamp_tgt_rate_after_time_inc") != 0),
      increase_period(settings.get("rpg_time_reset") * kMicrosecond),
      increase_bits(settings.get("rpg_byte_reset") * kBitsPerResetUnit),
      phase_length(settings.get("rpg_threshold")),
      max_rate(settings.get("rpg_max_rate")),
      additive_step(settings.get("rpg_ai_rate")),
      hyper_step(settings.get("rpg_hai_rate")),
      cut_per_alpha(std::ldexp(1, -static_cast<int>(settings.get("rpg_gd")))),
      least_remainder(settings.get("rpg_min_dec_fac") / 100.0),
      min_rate(std::max(settings.get("rpg_min_rate"), 1U)),
      first_rate(settings.get("rate_to_set_on_first_cnp")),
      alpha_memory(settings.get("dce_tcp_g") / kAlphaScale),
      alpha_period(settings.get("dce_tcp_rtt") * kMicrosecond),
      cut_period(settings.get("rate_reduce_monitor_period") * kMicrosecond),
      first_alpha(settings.get("initial_alpha_value")) {}

RateLimiter::RateLimiter(const Reaction& reaction, Gbps line_rate)
    : reaction_(&reaction),
      line_(line_rate.count() * 1000),
      ceiling_(reaction.reacts && reaction.max_rate > 0 ? std::min(reaction.max_rate, line_)
                                                        : line_),
      rate_(ceiling_),
      target_(ceiling_) {}

void RateLimiter::take_notice(Time now) {
  const Reaction& rules = *reaction_;
  if (!rules.reacts) return;
  catch_up(now);
  if (is_active_) {
    update_alpha(now);
    noticed_since_alpha_ = true;
  } else {
    is_active_ = true;
    activated_ = now;
    alpha_ = rules.first_alpha;
    noticed_since_alpha_ = must_clamp_ = false;
    next_alpha_ = rules.alpha_period > 0 ? now + rules.alpha_period : kNever;
    rate_ = target_ = rules.first_rate > 0
                          ? std::min(std::max(rules.first_rate, rules.min_rate), ceiling_)
                          : ceiling_;
  }
  if (next_cut_ != kNever) return;
  next_cut_ =
      rules.cut_period > 0 ? now + rules.cut_period - ((now - activated_) % rules.cut_period) : now;
}

std::optional<Time> RateLimiter::pause_after(Time now, Time packet_time) {
  catch_up(now);
  // Back at its full rate and idle for a period, it starts afresh.
  if (is_active_ && !is_recovering() && next_cut_ == kNever &&
      now - free_from_ > reaction_->increase_period + packet_time) {
    const double regained = regained_;
    *this = RateLimiter(*reaction_, Gbps(line_ / 1000));
    regained_ = regained;
  }
  if (!is_active_ && ceiling_ == line_) return std::nullopt;

  const double bits = line_ * static_cast<double>(packet_time) / kMicrosecond;
  const Time spacing = std::max(time_for(bits, now), packet_time);
  free_from_ = now + spacing;
  bits_since_increase_ += bits;
  if (is_active_ && reaction_->increase_bits > 0 &&
      bits_since_increase_ >= reaction_->increase_bits) {
    bits_since_increase_ = 0;
    must_clamp_ = true;
    increase();
  }
  return spacing - packet_time;
}

Time RateLimiter::time_for(double bits, Time now) const {
  if (now + time_at(bits, rate_) <= next_increase_) return time_at(bits, rate_);
  RateLimiter ahead = *this;
  Time time = now;
  while (time + time_at(bits, ahead.rate_) > ahead.next_increase_) {
    bits -= ahead.rate_ * static_cast<double>(ahead.next_increase_ - time) / kMicrosecond;
    time = ahead.next_increase_;
    ahead.catch_up(time);
  }
  return time - now + time_at(std::max(bits, 0.0), ahead.rate_);
}

void RateLimiter::run_timers(Time now) {
  while (std::min(next_cut_, next_increase_) <= now) {
    if (next_cut_ <= next_increase_) {
      cut(next_cut_);
      continue;
    }
    must_clamp_ = must_clamp_ || reaction_->clamps_after_timer;
    increase();
    next_increase_ = ceiling_ - rate_ < 1 ? kNever : next_increase_ + reaction_->increase_period;
  }
}

void RateLimiter::update_alpha(Time now) {
  if (now < next_alpha_) return;
  const double memory = reaction_->alpha_memory;
  const Time later_updates = (now - next_alpha_) / reaction_->alpha_period;
  alpha_ = (alpha_ * memory) +
           (std::exchange(noticed_since_alpha_, false) ? kAlphaScale * (1 - memory) : 0);
  if (later_updates > 0) alpha_ *= std::pow(memory, later_updates);
  next_alpha_ += (later_updates + 1) * reaction_->alpha_period;
}

void RateLimiter::cut(Time now) {
  const Reaction& rules = *reaction_;
  update_alpha(now);
  if (std::exchange(must_clamp_, false) || rules.always_clamps) target_ = rate_;
  const double remainder = std::max(1 - (alpha_ * rules.cut_per_alpha), rules.least_remainder);
  rate_ = std::min(std::max(rate_ * remainder, rules.min_rate), ceiling_);
  if (rate_ <= rules.min_rate) ++regained_;
  increases_ = 0;
  bits_since_increase_ = 0;
  next_cut_ = kNever;
  next_increase_ = rules.increase_period > 0 ? now + rules.increase_period : kNever;
}

void RateLimiter::increase() {
  const Reaction& rules = *reaction_;
  const bool was_recovering = is_recovering();
  // Steps towards the target only undo a cut, unless the target can rise no more.
  const double& rising = target_ < ceiling_ ? target_ : rate_;
  const double before = rising;
  ++increases_;
  if (increases_ > rules.phase_length) {
    const bool is_hyper = increases_ > std::max(2 * rules.phase_length, 1U);
    target_ = std::min(target_ + (is_hyper ? rules.hyper_step : rules.additive_step), ceiling_);
  }
  rate_ = (rate_ + target_) / 2;
  regained_ += was_recovering && !is_recovering() ? 1 : 1 - (before / rising);
}

}  // namespace ibccsweep::dcqcn
