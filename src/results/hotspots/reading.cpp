#include "results/hotspots/reading.hpp"

#include <algorithm>

namespace ibccsweep {

PortSample PortSample::between(const PortCounters& before, const PortCounters& now, Gbps link,
                               Seconds length, double bytes_per_wait_tick) {
  // The time of a reading and the length of a tick are not exact, so a share may exceed 1. But a
  // counter that rises several times as fast as it can has been set, or has wrapped backwards.
  constexpr double kImpossible = 4;
  const auto share = [&](Count count, double bytes_each) -> std::optional<double> {
    if (!count) return std::nullopt;
    const double part = static_cast<double>(*count) * bytes_each / link.bytes_in(length);
    return part < kImpossible ? std::optional(std::min(part, 1.0)) : std::nullopt;
  };
  const PortCounters change = now.since(before);

  // A counter that has just stuck has risen at least as far as its maximum. That can prove that the
  // port waits, and never that it does not.
  Count ticks = change.xmit_wait;
  if (now.wait_is_saturated && before.xmit_wait && *before.xmit_wait < kSaturatedWait) {
    const std::uint64_t least = kSaturatedWait - *before.xmit_wait;
    if (share(least, bytes_per_wait_tick) >= kWaiting) ticks = least;
  }
  PortSample sample{share(change.xmit_bytes, 1), share(ticks, bytes_per_wait_tick)};
  sample.gbps = sample.busy.value_or(0) * link.count();
  sample.wait_ticks = sample.waiting ? ticks.value_or(0) : 0;
  return sample;
}

double PortSample::held() const {
  const double share = std::max(waiting.value_or(0), is_slowed ? 1 - busy.value_or(0) : 0);
  return share >= kWaiting ? share : 0;
}

std::vector<PortRef> host_ports(const Topology& topology) {
  std::vector<PortRef> ports = topology.end_ports();
  std::erase_if(ports, [&](PortRef end) {
    return end.port == 0 || topology.nodes[end.node].is_aggregation_node();
  });
  return ports;
}

}  // namespace ibccsweep
