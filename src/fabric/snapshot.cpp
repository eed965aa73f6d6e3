#include "fabric/snapshot.hpp"

namespace ibccsweep {

FabricSnapshot FabricSnapshot::take(const MadPort& port, std::span<const EndPort> ports) {
  std::vector<Request> requests;
  for (const EndPort& end : ports) {
    requests.push_back(port.get(end.address(), attribute::kCongestionInfo));
  }
  FabricSnapshot snapshot;
  for (auto end = ports.begin(); const Reply& reply : port.exchange(requests)) {
    // A port that keeps its abilities to itself may still take settings. The read below decides.
    snapshot.ports[end->guid] = {
        .name = end->name(),
        .is_switch = end->is_switch(),
        .abilities = reply.ok() ? decode_congestion_info(reply.mad) : CongestionInfo(),
        .redirects = reply.redirected};
    ++end;
  }

  auto readings = read_ports(port, ports, [&](const EndPort& end) {
    return snapshot.ports.at(end.guid).abilities.table_blocks;
  });
  for (auto end = ports.begin(); Reading & reading : readings) {
    Entry& entry = snapshot.ports.at(end++->guid);
    entry.answer = reading.answer;
    entry.state = std::move(reading.state);
    entry.status = reading.status;
  }
  return snapshot;
}

}  // namespace ibccsweep
