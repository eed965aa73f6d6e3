#include "fabric/emulator/device.hpp"

#include <algorithm>

#include "fabric/mad/mad_helper.hpp"

namespace ibccsweep {
namespace {

/// A ClassPortInfo that names the new address.
Mad redirection(const Mad& request, Lid lid) {
  constexpr std::uint32_t kQueueKey = 0x80010000;
  Mad answer = request.response(Mad::kRedirect);
  answer.put(Mad::kData + 28, 2, raw(lid));
  answer.put(Mad::kData + 32, 4, EmulatedDevice::kRedirectedQueuePair);
  answer.put(Mad::kData + 36, 4, kQueueKey);
  return answer;
}

}  // namespace

EmulatedDevice::Handling EmulatedDevice::handle(const Mad& request, const Arrival& arrival) {
  if (request.is_subnet_class()) return {.is_for_ibsim = m_key == 0 || request.key() == m_key};
  if (queue_length && arrival.waiting >= *queue_length) return {};
  if (busy_answers > 0) {
    --busy_answers;
    return {request.response(Mad::kBusy)};
  }
  if (request.mad_class() != MadClass::congestion) return {.is_for_ibsim = true};
  if (redirects && arrival.queue_pair != kRedirectedQueuePair) {
    return {redirection(request, arrival.lid)};
  }
  return {cc.answer(request)};
}

void EmulatedDevice::amend(Mad& answer) const {
  if (!has_wide_counters) return;
  if (answer.attribute() == attribute::kPerformanceInfo) {
    constexpr unsigned kAdditionalCounters =
        0x40;  // bit 1 of the second mask, above five other bits
    answer.bytes[Mad::kData + 7] |= kAdditionalCounters;
  } else if (answer.attribute() == attribute::kPortCountersExtended) {
    constexpr unsigned kAllPorts = 0xff;
    const unsigned selected = answer.get(Mad::kData + 1, 1);
    WideCounters sum;
    for (const auto& [number, counters] : wide_counters) {
      if (selected != number && selected != kAllPorts) continue;
      sum = {sum.xmit_wait + counters.xmit_wait, sum.xmit_discards + counters.xmit_discards,
             sum.link_downs + counters.link_downs};
    }
    answer.put(Mad::kData + 88, 8, sum.link_downs);
    answer.put(Mad::kData + 120, 8, sum.xmit_discards);
    answer.put(Mad::kData + 168, 8, sum.xmit_wait);
    std::copy_n(&answer.bytes[dropped_tail::kStart], dropped_tail::kSize,
                &answer.bytes[dropped_tail::kCopy]);
  }
}

}  // namespace ibccsweep
