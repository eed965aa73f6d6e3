#include "cc/dcqcn/tuning.hpp"

namespace ibccsweep::dcqcn {

TuningSpace space_for(const TuningScale& scale) {
  const double packet_us = scale.packet_time().count() * 1e6;
  const double megabits = scale.link.count() * 1000;
  const auto times = [&](double packets, int count) {
    return geometric_values(packets * packet_us, 2, count, 131071);
  };
  return {.settings = fmt::format(
              "enable: 1, enable_notify: 1, enable_react: 1, mode: 0, aqs_weight: 0, rpg_gd: 11, "
              "rpg_min_dec_fac: 50, "
              "rpg_max_rate: 0, rpg_min_rate: {:.0f}, rate_to_set_on_first_cnp: {:.0f}, "
              "rpg_byte_reset: 524287, "
              "dce_tcp_g: 1019, min_time_between_cnps: 0, enable_clamp_tgt_rate_after_time_inc: 1",
              std::max(megabits / 1000, 1.0), megabits),
          .axes = {{"mark_min", {"8KiB", "16KiB", "32KiB", "64KiB", "96KiB"}},
                   {"mark_max", {"128KiB", "200KiB", "400KiB", "800KiB"}},
                   {"mark_percent", {"2", "5", "10", "25", "50", "100"}},
                   {"rate_reduce_monitor_period", times(12, 6)},
                   {"rpg_time_reset", times(24, 6)},
                   {"dce_tcp_rtt", geometric_values(3 * packet_us, 4, 4, 131071)},
                   {"initial_alpha_value", {"16", "64", "256", "1023"}},
                   {"rpg_ai_rate", geometric_values(megabits / 8000, 3, 5, 65535)},
                   {"rpg_hai_rate", geometric_values(megabits / 1600, 3, 5, 65535)},
                   {"rpg_threshold", {"1", "3", "5"}},
                   {"enable_clamp_tgt_rate", {"0", "1"}}},
          .buffer_bytes = 256 << 10};
}

}  // namespace ibccsweep::dcqcn
