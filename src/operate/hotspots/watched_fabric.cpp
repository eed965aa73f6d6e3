#include "operate/hotspots/watched_fabric.hpp"

#include "support/log.hpp"
#include "sweep/checks/site_checks.hpp"
#include "topology/generation.hpp"

namespace ibccsweep {
namespace {

/// A link that goes shows in the counters at once. One that comes is found only by asking every
/// port, which costs about as much as a reading.
constexpr unsigned kReadingsBetweenLooks = 10;

/// Differs if any cable, rate or LID does.
std::pair<std::string, std::map<Guid, Lid>> fingerprint(const Subnet& subnet) {
  std::map<Guid, Lid> lids;
  for (const EndPort& end : subnet.ports) lids[end.guid] = end.lid;
  return {subnet.topology.hash(), std::move(lids)};
}

}  // namespace

WatchedFabric::WatchedFabric(const Campaign& campaign)
    : site_(campaign), readings_to_next_look_(kReadingsBetweenLooks) {
  site_.require_routed();
  const Subnet& subnet = site_.subnet();
  take_in_subnet();
  routed_.update(subnet.topology, read_routes(site_.port(), subnet));
  routed_.is_adaptive = routing_of(campaign, subnet.topology).is_adaptive;
  // This reading also learns which counters each port has, so it is slower than the others.
  const std::size_t before = site_.port().requests_sent();
  (void)reader_.read(site_.port(), subnet);
  gets_for_a_reading_ = site_.port().requests_sent() - before;
  std::size_t ports = 0;
  for (const Node& node : subnet.topology.nodes) ports += node.ports.size();
  gets_for_a_reading_ += ports / kReadingsBetweenLooks;
}

void WatchedFabric::start() {
  began_ = Clock::now();
  before_ = reader_.read(site_.port(), site_.subnet());
}

void WatchedFabric::take_in_subnet() {
  places_ = routed_.update(site_.subnet().topology);
  names_.resize(routed_.topology.nodes.size());
  for (auto place = places_.begin(); std::string & name : site_.node_names()) {
    names_[*place++] = std::move(name);
  }
}

void WatchedFabric::look_for_changes() {
  readings_to_next_look_ = kReadingsBetweenLooks;
  try {
    if (!is_unchanged(site_.port(), site_.subnet())) {
      const auto before = fingerprint(site_.subnet());
      site_.update();
      take_in_subnet();
      if (fingerprint(site_.subnet()) != before) {
        ++changes_;
        route_readings_due_ = 2;  // The subnet manager may not have changed the routes yet.
        readings_to_next_look_ = 2;
      }
    }
    if (route_readings_due_ == 0) return;
    routed_.update(site_.subnet().topology, read_routes(site_.port(), site_.subnet()));
    --route_readings_due_;
  } catch (const Error& error) {
    log::warning("the watch goes on with the links and routes that it knew: {}", error.what());
  }
}

bool WatchedFabric::take_sample(const EndPort& end, unsigned number, const PortCounters& now,
                                FabricReading& reading) {
  const Topology& topology = routed_.topology;
  const PortRef port{place_of(end).node, number};
  const auto before = find_in(before_, CableEnd{end.guid, number});
  PortSample& sample = reading.ports[port] = {std::nullopt, std::nullopt};
  sample.has_flapped = !before;
  if (!before) return false;

  const PortCounters change = now.since(*before);
  const auto& rate = topology.port(port).rate;
  // A port may count all the time in which its link is down as waiting.
  if (change.link_downs.value_or(0) == 0) {
    sample =
        PortSample::between(*before, now, (rate ? *rate : topology.usual_rate()).gbps(),
                            now.read_at - before->read_at, bytes_per_wait_tick(topology, port));
  }
  const auto note_if = [&](bool holds, std::string_view what) {
    if (holds) troubles_[what].insert(port);
  };
  if (change.link_downs > 0) {
    sample.has_flapped = true;
    troubles_["These links went down meanwhile"].insert(port);
    return true;
  }
  note_if(change.wait_is_saturated,
          "PortXmitWait is stuck at its maximum on these ports, and counts no more waiting until "
          "`perfquery -R` resets it");
  note_if(!change.wait_is_saturated && !sample.waiting,
          "In some readings these ports gave no counters, or someone had reset PortXmitWait, or "
          "they lack it");
  note_if(
      !sample.busy && (sample.waiting || change.wait_is_saturated),
      "The rate of these ports is unknown in some readings, because PortXmitData is stuck at its "
      "maximum, was reset or gave no answer");
  note_if(change.xmit_discards > 0, "These ports discarded packets");
  return before->link_downs && !now.link_downs;
}

FabricReading WatchedFabric::read() {
  FabricReading reading{.start = last_end_, .end = Clock::now() - began_};
  last_end_ = reading.end;
  const Subnet& subnet = site_.subnet();
  const FabricCounters& all = reader_.read(site_.port(), subnet);
  FabricCounters present;
  bool has_lost_a_link = false;
  for (const EndPort& end : subnet.ports) {
    for (const unsigned number : subnet.cabled_ports(end)) {
      const PortCounters& now = present[{end.guid, number}] = all.at({end.guid, number});
      has_lost_a_link = take_sample(end, number, now, reading) || has_lost_a_link;
    }
  }
  before_ = std::move(present);
  if (--readings_to_next_look_ == 0 || has_lost_a_link) look_for_changes();
  return reading;
}

Strings WatchedFabric::notes() const {
  Strings notes;
  for (const auto& [what, ports] : troubles_) {
    Strings list;
    for (const PortRef port : ports) {
      list.push_back(fmt::format("{} port {}", names_[port.node], port.port));
      if (is_of_switch(routed_.topology, port)) {
        list.back() += fmt::format(" (to {})", names_[peer_of(routed_.topology, port).node]);
      }
    }
    notes.push_back(fmt::format("{}: {}.", what, join_some(list, 6)));
  }
  return notes;
}

}  // namespace ibccsweep
