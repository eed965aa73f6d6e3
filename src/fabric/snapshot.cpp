#include "fabric/snapshot.hpp"

namespace ibccsweep {

FabricSnapshot FabricSnapshot::take(const MadPort& port, std::span<const EndPort> ports) {
  std::vector<Request> requests;
  for (const EndPort& end : ports) {
    requests.push_back(port.get(end.lid, attribute::kCongestionInfo));
  }
  std::vector<unsigned> capacities;
  for (const Reply& reply : port.exchange(requests)) {
    // A port that keeps its capacity to itself may still take settings. The read below decides.
    capacities.push_back(reply.ok() ? decode_capacity(reply.mad)
                                    : CongestionTable::kMaxEntries / StoredTable::kBlockEntries);
  }

  FabricSnapshot snapshot;
  auto readings = read_ports(
      port, ports, [&](const EndPort& end) { return capacities.at(&end - ports.data()); });
  for (auto reading = readings.begin(); const EndPort& end : ports) {
    snapshot.ports[end.guid] = {
        end.name(),      end.is_switch(),
        reading->answer, std::move(reading->state),
        false,           capacities.at(&end - ports.data()) * StoredTable::kBlockEntries};
    ++reading;
  }
  return snapshot;
}

}  // namespace ibccsweep
