#include "fabric/emulator/device.hpp"

#include <algorithm>

#include "fabric/mad/mad_helper.hpp"

namespace ibccsweep {
namespace {

/// Returns an answer that redirects the request, with the new address in a ClassPortInfo.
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

void EmulatedDevice::set_load(unsigned port, Load load) {
  wide_counters[port] = counters_now(port);
  loads[port] = load;
  has_wide_counters = true;
}

EmulatedDevice::WideCounters EmulatedDevice::counters_now(unsigned selected) const {
  constexpr unsigned kAllPorts = 0xff;
  WideCounters sum;
  for (const auto& [number, counters] : wide_counters) {
    if (selected != number && selected != kAllPorts) continue;
    const Load load = find_in(loads, number).value_or(Load());
    const double seconds = Seconds(Clock::now() - load.since).count();
    sum.xmit_wait +=
        counters.xmit_wait + static_cast<std::uint64_t>(seconds * load.wait_ticks_per_second);
    sum.xmit_bytes +=
        counters.xmit_bytes + static_cast<std::uint64_t>(seconds * load.bytes_per_second);
    sum.xmit_discards += counters.xmit_discards;
    sum.link_downs += counters.link_downs;
  }
  return sum;
}

void EmulatedDevice::amend(Mad& answer) const {
  if (!has_wide_counters) return;
  if (answer.attribute() == attribute::kPerformanceInfo) {
    constexpr unsigned kAdditionalCounters =
        0x40;  // bit 1 of the second mask, above five other bits
    answer.bytes[Mad::kData + 7] |= kAdditionalCounters;
  } else if (answer.attribute() == attribute::kPortCounters && !loads.empty()) {
    const WideCounters sum = counters_now(answer.get(Mad::kData + 1, 1));
    for (const auto& [offset, more] : {std::pair(24U, sum.xmit_bytes / 4), {40U, sum.xmit_wait}}) {
      answer.put(Mad::kData + offset, 4,
                 std::min<std::uint64_t>(answer.get(Mad::kData + offset, 4) + more, 0xffffffff));
    }
  } else if (answer.attribute() == attribute::kPortCountersExtended) {
    const WideCounters sum = counters_now(answer.get(Mad::kData + 1, 1));
    answer.put(Mad::kData + 8, 8,
               answer.get<std::uint64_t>(Mad::kData + 8, 8) + (sum.xmit_bytes / 4));
    answer.put(Mad::kData + 88, 8, sum.link_downs);
    answer.put(Mad::kData + 120, 8, sum.xmit_discards);
    answer.put(Mad::kData + 168, 8, sum.xmit_wait);
    std::copy_n(&answer.bytes[dropped_tail::kStart], dropped_tail::kSize,
                &answer.bytes[dropped_tail::kCopy]);
  }
}

}  // namespace ibccsweep
