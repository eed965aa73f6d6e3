#include <cstdlib>
#include <ctime>

#include "sweep/time_limit.hpp"
#include "tests/helpers.hpp"

namespace ibccsweep {
namespace {

using namespace std::chrono_literals;

TEST(Window, EndsAtTheNextSuchLocalTime) {
  ::setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3", 1);  // NOLINT(concurrency-mt-unsafe)
  ::tzset();
  // 23:00 local time, in the night that the clocks go forward.
  const WallTime now = std::chrono::sys_days(2030y / 3 / 30) + 22h;
  EXPECT_EQ(time_until("23:30", now), 30min);
  EXPECT_EQ(time_until("06:00", now), 6h);
  EXPECT_EQ(time_until("2030-04-01 6:00", now), 30h);
  for (const char* text : {"6", "25:00", "2030-02-30 06:00", "2030-03-30 06:00"}) {
    EXPECT_THAT(refusal([&] { return time_until(text, now); }), HasSubstr("--until")) << text;
  }
}

}  // namespace
}  // namespace ibccsweep
