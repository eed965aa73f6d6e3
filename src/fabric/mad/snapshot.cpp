#include "fabric/mad/snapshot.hpp"

namespace ibccsweep {

FabricSnapshot FabricSnapshot::take(const MadPort& port, const PortProtocol& protocol,
                                    std::span<const EndPort> ports) {
  std::vector<Request> requests;
  for (const EndPort& end : ports) {
    requests.push_back(port.get(end.address(), protocol.abilities_attribute()));
  }
  FabricSnapshot snapshot;
  for (auto end = ports.begin(); const Reply& reply : port.exchange(requests)) {
    // A port that does not report its abilities may still take settings. The read below decides.
    snapshot.ports[end->guid] = {
        .name = end->name(),
        .is_switch = end->is_switch(),
        .abilities = reply.ok() ? std::optional(reply.mad.data()) : std::nullopt,
        .redirects = reply.redirected};
    ++end;
  }

  auto readings = CcPorts(port, protocol).read(ports, [&](const EndPort& end) {
    return protocol.part_count(end.device(), snapshot.ports.at(end.guid).abilities);
  });
  for (auto end = ports.begin(); Reading & reading : readings) {
    Entry& entry = snapshot.ports.at(end->guid);
    entry.failed_part = protocol.part(end++->device(), reading.failed_part).name;
    entry.answer = reading.answer;
    entry.state = std::move(reading.state);
    entry.status = reading.status;
  }
  return snapshot;
}

}  // namespace ibccsweep
