#include "operate/site/hotspots.hpp"

#include "fabric/emulator/emulator.hpp"
#include "fabric/mad/counters.hpp"
#include "fabric/mad/subnet.hpp"
#include "operate/site/live_site.hpp"
#include "support/log.hpp"
#include "support/signals.hpp"
#include "sweep/checks/site_checks.hpp"
#include "topology/generation.hpp"
#include "topology/shortest_paths.hpp"

namespace ibccsweep {
namespace {

/// The counters of every port, and the middle of the time that it took to read them.
std::pair<FabricCounters, Clock::time_point> read_all_counters(CounterReader& reader,
                                                               const LiveSite& site) {
  const auto start = Clock::now();
  FabricCounters counters = reader.read(site.port(), site.subnet());
  return {std::move(counters), start + ((Clock::now() - start) / 2)};
}

PortSamples to_samples(const Subnet& subnet, const FabricCounters& before,
                       const FabricCounters& now, Seconds length, const Strings& names,
                       Strings& notes) {
  const FabricCounters changes = changes_between(before, now);
  PortSamples samples;
  std::map<std::string_view, Strings> troubles;
  for (const EndPort& end : subnet.ports) {
    for (const unsigned number : subnet.cabled_ports(end)) {
      const PortRef port{end.ref.node, number};
      const PortCounters& change = changes.at({end.guid, number});
      const double capacity = subnet.topology.port(port)
                                  .rate.value_or(subnet.topology.usual_rate())
                                  .gbps()
                                  .bytes_in(length);
      samples[port] = PortSample::between(before.at({end.guid, number}), now.at({end.guid, number}),
                                          capacity, bytes_per_wait_tick(subnet.topology, port));
      const auto note_if = [&](bool holds, std::string_view what) {
        if (holds) troubles[what].push_back(fmt::format("{} port {}", names[port.node], number));
      };
      note_if(change.wait_is_saturated,
              "PortXmitWait is stuck at its maximum on these ports, and counts no more waiting "
              "until `perfquery -R` resets it");
      note_if(!change.wait_is_saturated && !change.xmit_wait,
              "These ports gave no counters or lack PortXmitWait, or someone reset it meanwhile");
      note_if(!change.xmit_bytes && (change.xmit_wait || change.wait_is_saturated),
              "The rate of these ports is unknown, because PortXmitData is stuck at its maximum, "
              "was reset meanwhile or gave no answer");
      note_if(change.link_downs > 0, "These links went down meanwhile");
      note_if(change.xmit_discards > 0, "These ports discarded packets");
    }
  }
  for (const auto& [what, ports] : troubles) {
    notes.push_back(fmt::format("{}: {}.", what, join_some(ports, 6)));
  }
  return samples;
}

}  // namespace

HotspotReport find_hotspots(const Path& site_file, Seconds length,
                            const std::optional<Path>& campaign_file) {
  const Campaign campaign = load_hardware_site(site_file);
  if (campaign_file) require_room_for_campaign(*campaign_file);
  const LiveSite site(campaign);
  site.require_routed();
  const Subnet& subnet = site.subnet();
  const Routes routes = read_routes(site.port(), subnet);
  const auto logging = site.roles().cc_ports();

  log::info("watching {} for {}", subnet.topology.summary(), format_duration(length));
  CounterReader reader;
  // The first reading is dropped: it also learns which counters each port has, and so is slow.
  (void)reader.read(site.port(), subnet);
  (void)read_congestion_events(site.port(), logging);
  const auto [before, start] = read_all_counters(reader, site);
  pause_for(length);
  const auto [now, end] = read_all_counters(reader, site);

  Strings names = site.node_names();
  Strings notes;
  PortSamples samples = to_samples(subnet, before, now, end - start, names, notes);
  ShortestPaths paths(subnet.topology);
  const bool is_adaptive = routing_of(campaign, subnet.topology).is_adaptive;
  Congestion congestion(subnet.topology, samples, [&](PortRef exit, PortRef to) {
    if (is_adaptive) return contains(paths.exits(exit.node, to), exit.port);
    const auto& table = routes.tables.at(exit.node);
    const std::size_t lid = raw(find_in(routes.lids, to).value_or(Lid{}));
    return lid < table.size() && table[lid] == exit.port;
  });
  if (emulated_topology()) {
    notes.emplace_back("This is an emulated fabric, so its traffic is simulated.");
  }

  HotspotReport report{subnet.topology,    std::move(names),      end - start,
                       std::move(samples), std::move(congestion), {},
                       std::move(notes)};
  for (auto port = logging.begin();
       const Count events : read_congestion_events(site.port(), logging)) {
    if (events > 0) report.logged_events[port->ref.node] += events.value_or(0);
    ++port;
  }
  if (campaign_file) {
    report.notes.push_back(write_seen_campaign(report, routes, campaign, *campaign_file));
  }
  return report;
}

}  // namespace ibccsweep
