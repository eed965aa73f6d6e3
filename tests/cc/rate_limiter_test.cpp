#include "cc/dcqcn/rate_limiter.hpp"

#include "tests/helpers.hpp"
#include "tests/property.hpp"

namespace ibccsweep::dcqcn {
namespace {

constexpr model::Time kOneMicrosecond = 1'000'000;

/// Alpha stays at a half, so that each cut takes a quarter of the rate.
Reaction reaction_with(const std::map<std::string, std::uint32_t>& changes = {}) {
  auto values = changes;
  values.insert({{"initial_alpha_value", 512},
                 {"dce_tcp_rtt", 0},
                 {"rate_reduce_monitor_period", 10},
                 {"rpg_time_reset", 100},
                 {"rpg_threshold", 2},
                 {"rpg_ai_rate", 1000},
                 {"rpg_hai_rate", 4000},
                 {"rate_to_set_on_first_cnp", 80'000}});
  Settings settings;
  for (const auto& [name, value] : values) settings[name] = value;
  return Reaction(settings);
}

double gbps_at(RateLimiter& limiter, int microseconds) {
  limiter.catch_up(microseconds * kOneMicrosecond);
  return limiter.rate().count();
}

TEST(RateLimiter, CutsOncePerPeriodAndRecoversInThreePhases) {
  const Reaction reaction = reaction_with();
  RateLimiter limiter(reaction, Gbps(100));
  limiter.take_notice(0);
  limiter.take_notice(5 * kOneMicrosecond);
  EXPECT_EQ(gbps_at(limiter, 9), 80);
  EXPECT_EQ(gbps_at(limiter, 10), 60);
  std::vector<double> steps;
  for (int step = 1; step <= 5; ++step) steps.push_back(gbps_at(limiter, 10 + (100 * step)));
  // Towards the targets 80, 80, 81, 82 and 86.
  EXPECT_THAT(steps, ElementsAre(70, 75, 78, 80, 83));
}

TEST(RateLimiter, LowersItsTargetOnlyIfItClamps) {
  for (const auto& [clamp, recovered] : {std::pair(1U, 52.5), {0U, 62.5}}) {
    const Reaction reaction = reaction_with({{"enable_clamp_tgt_rate", clamp}});
    RateLimiter limiter(reaction, Gbps(100));
    limiter.take_notice(0);
    limiter.take_notice(15 * kOneMicrosecond);
    EXPECT_EQ(gbps_at(limiter, 20), 45);
    EXPECT_EQ(gbps_at(limiter, 120), recovered);
  }
}

TEST(RateLimiter, PausesSoThatPacketsLeaveAtItsRate) {
  const Reaction reaction = reaction_with({{"rpg_max_rate", 25'000}});
  EXPECT_EQ(RateLimiter(reaction, Gbps(100)).pause_after(0, 1000), 3000);
  const Reaction deaf = reaction_with({{"enable_react", 0}});
  RateLimiter limiter(deaf, Gbps(100));
  limiter.take_notice(0);
  EXPECT_EQ(limiter.pause_after(50 * kOneMicrosecond, 1000), std::nullopt);
}

TEST(RateLimiter, StaysWithinItsFloorAndCeilingHoweverOftenItIsAsked) {
  for_all(200, [] {
    const unsigned floor = pick(1, 20'000);
    const Reaction reaction = reaction_with({{"rpg_min_rate", floor},
                                             {"rpg_gd", pick(15)},
                                             {"rpg_min_dec_fac", pick(100)},
                                             {"dce_tcp_rtt", pick(60)},
                                             {"dce_tcp_g", pick(1023)},
                                             {"rpg_time_reset", pick(300)},
                                             {"rate_reduce_monitor_period", pick(100)}});
    RateLimiter watched(reaction, Gbps(100));
    RateLimiter unwatched = watched;
    int now = 0;
    for (int step = 0; step < 100; ++step) {
      now += static_cast<int>(pick(80));
      const double rate = gbps_at(watched, now);
      RC_ASSERT(rate >= floor / 1000.0 && rate <= 100);
      if (pick(1) == 0) continue;
      for (RateLimiter* limiter : {&watched, &unwatched}) {
        limiter->take_notice(now * kOneMicrosecond);
      }
    }
    RC_ASSERT(gbps_at(watched, now) == gbps_at(unwatched, now));
  });
}

}  // namespace
}  // namespace ibccsweep::dcqcn
