#include "cc/standard/tuning.hpp"

#include "cc/table.hpp"
#include "cc/units.hpp"

namespace ibccsweep::standard {

TuningSpace space_for(const TuningScale& scale) {
  const double tick = scale.packet_time() / Seconds(kTimerTick);
  // The slowest entry leaves a sender this share of its link: from a quarter to half its fair
  // share.
  const unsigned deepest = std::max(2 * scale.senders, 16U) * (scale.is_widened ? 4 : 1);
  Strings tables;
  for (unsigned share = 4; share < 2 * deepest; share *= 2) {
    for (const std::string_view curve : {"exponential", "quadratic", "linear"}) {
      tables.push_back(fmt::format("{{name: {0}-{1}, curve: {0}, min_rate: {2}}}", curve, share,
                                   format_number(1.0 / share)));
    }
  }
  return {.settings = "switch_control_map: 0x1f, port_control: qp, ccti_min: 0, ccti_increase: 1",
          .axes = {{"cct", tables},
                   {"threshold", {"1", "4", "8", "11", "13", "15"}},
                   {"marking_rate", {"0", "1", "3", "7", "15", "23"}},
                   {"ccti_timer", geometric_values(2 * tick, 1.5, 16, 65535)},
                   {"packet_size", {"8", "64"}},  // with 64, only full packets are marked
                   {"victim_mask", {"none", "all"}}},
          .throttling_limit = CongestionTable::kMaxEntries - 1};
}

}  // namespace ibccsweep::standard
