#include "operate/site/emulated_traffic.hpp"

#include <fcntl.h>
#include <sys/ioctl.h>

#include "campaign/yaml/loader.hpp"
#include "campaign/yaml/site_reader.hpp"
#include "cc/registry/registry.hpp"
#include "fabric/emulator/emulator.hpp"
#include "fabric/mad/lane_tables.hpp"
#include "fabric/mad/managers.hpp"
#include "fabric/mad/path_records.hpp"
#include "fabric/mad/snapshot.hpp"
#include "fabric/mad/subnet.hpp"
#include "fabric/restore/fabric_lock.hpp"
#include "support/signals.hpp"
#include "workload/simulator.hpp"

namespace ibccsweep {
namespace {

Workload& workload_called(Campaign& campaign, const std::optional<std::string>& name) {
  for (Workload& workload : campaign.workloads) {
    if (workload.has_flows() && !workload.alongside &&
        lower(name.value_or(workload.name)) == workload.name) {
      return workload;
    }
  }
  throw InputError(
      Location{campaign.source},
      fmt::format("the campaign has no workload {}with flows", name ? printable(*name) + ' ' : ""));
}

/// The mechanism of which some adapter holds settings, and what each port holds of it.
std::pair<const Mechanism*, FabricSnapshot> settings_held(const MadPort& port,
                                                          const Subnet& subnet) {
  for (const Mechanism* mechanism : mechanisms()) {
    if (mechanism->imitation.simulate == nullptr || !mechanism->can_read_back()) continue;
    FabricSnapshot snapshot = FabricSnapshot::take(port, *mechanism->protocol, subnet.ports);
    const auto is_set = [&](const auto& entry) {
      return !entry.second.is_switch && !entry.second.state.empty() &&
             !mechanism->protocol->is_blank(entry.second.state);
    };
    if (std::ranges::any_of(snapshot.ports, is_set)) return {mechanism, std::move(snapshot)};
  }
  return {&usual_mechanism(kUpstreamOpenSm), {}};
}

/// Gives flows the SL of their path record, as Lustre would. Collectives keep theirs, as MPI does.
/// Returns whether any has left SL 0 for that reason.
bool follow_path_records(Campaign& campaign, const MadPort& port, const Subnet& subnet) {
  if (find_managers(port, subnet).empty()) return false;
  bool has_moved = false;
  const HostIndex index(subnet.topology, {});
  const Lid master = lid_of_master(port);
  for (Workload& workload : campaign.workloads) {
    for (FlowGroup& group : workload.groups) {
      if (group.shape.collective || group.shape.service_level != 0 || workload.pattern) continue;
      const std::array ends{std::pair(subnet.topology.port(index.at(group.from.front())).lid,
                                      subnet.topology.port(index.at(group.to.back())).lid)};
      group.shape.service_level = path_service_levels(port, master, ends).at(0).value_or(0);
      has_moved = has_moved || group.shape.service_level != 0;
    }
  }
  return has_moved;
}

/// The options under which the model has the lanes and the arbitration of a switch's first port.
Options lanes_held(const MadPort& port, const Subnet& subnet) {
  Subnet sample{subnet.topology};
  const auto first = std::ranges::find_if(subnet.ports, &EndPort::is_switch);
  if (first != subnet.ports.end()) sample.ports.push_back(*first);
  const LaneSnapshot snapshot = read_lane_tables(port, sample);
  if (snapshot.empty()) return {};
  const LaneTables& tables = snapshot.begin()->second;
  const auto entries = [](const AttributeData& table) {
    Strings pairs;
    for (std::size_t i = 0; i < 15; ++i) {
      pairs.push_back(fmt::format("{}:{}", table.at(2 * i) & 0xf, table.at((2 * i) + 1)));
    }
    return join(pairs, ",");
  };
  Strings lanes;
  for (unsigned level = 0; level < kServiceLevels; ++level) {
    lanes.push_back(std::to_string(tables.lane_of(level)));
  }
  return {{"qos", "TRUE"},
          {"qos_sl2vl", join(lanes, ",")},
          {"qos_vlarb_low", entries(tables.low_arbitration)},
          {"qos_vlarb_high", entries(tables.high_arbitration)}};
}

/// Returns once the emulator has read all the lines.
void tell_console(const std::string& lines) {
  const Descriptor console =
      open_file(environment_value("IBCCSWEEP_CONSOLE").value_or(""), O_WRONLY);
  write_all(console.get(), lines, "the emulator's console");
  const Backoff backoff;
  for (int unread = 0; ::ioctl(console.get(), FIONREAD, &unread) == 0 && unread > 0;) {
    backoff.pause();
  }
}

}  // namespace

std::string feed_emulator(const Path& campaign_file,
                          const std::optional<std::string>& workload_name) {
  const auto dump = emulated_topology();
  if (!dump) {
    throw InputError(
        "this command moves the counters of an emulated fabric, so it works only within `ibccsweep "
        "emulate`");
  }
  const TemporaryDirectory scratch;
  const Assumptions brief{
      .window = Seconds(0.002), .longest_window = Seconds(0.032), .warmup = Seconds(0.0005)};
  write_file(scratch.path() / "site.yaml", to_yaml(Site{.fabric = {.model = brief}}, {*dump}));
  Campaign campaign =
      load_campaign({.campaign = campaign_file, .site = scratch.path() / "site.yaml"});
  campaign.site->fabric.hidden_devices = hidden_devices_of(*dump);
  const Workload& workload = workload_called(campaign, workload_name);

  const MadPort port(local_attachment("", 0));
  const Subnet subnet = discover(port);
  if (!subnet.active) {
    throw InputError(
        "the emulated fabric has no routes yet; start OpenSM, or run `opensm --once -f "
        "opensm.log`");
  }
  const auto held = settings_held(port, subnet);
  campaign.mechanism = held.first;
  const Options lanes =
      follow_path_records(campaign, port, subnet) ? lanes_held(port, subnet) : Options();
  const Simulator simulator(campaign);
  const Topology& topology = simulator.topology();

  const PortState blank;
  const auto state_of = [&](PortRef end) -> const PortState& {
    const auto entry = held.second.ports.find(topology.port(end).guid);
    return entry != held.second.ports.end() ? entry->second.state : blank;
  };
  std::string lines = "idle\n";
  const auto add_loads = [&](const std::map<PortRef, model::PortLoad>& loads) {
    for (const auto& [end, load] : loads) {
      const Guid guid =
          topology.port(topology.nodes[end.node].is_switch() ? PortRef{end.node, 0} : end).guid;
      lines += fmt::format("load {} {} {:.3f} {:.3f}\n", format_guid(guid), end.port,
                           100 * load.sending / workload.model.window,
                           100 * load.stalled / workload.model.window);
      if (load.marks + load.notices == 0) continue;
      const double seconds = workload.model.window.count();
      lines += fmt::format("marks {} {} {:.0f} {:.0f}\n", format_guid(guid), end.port,
                           static_cast<double>(load.marks) / seconds,
                           static_cast<double>(load.notices) / seconds);
    }
  };
  const auto routes = std::make_shared<const Routes>(
      read_routes(port, subnet).carried_over(subnet.topology, topology));
  const SimulatedWorkload result =
      simulator
          .run(workload.name, {campaign.sweep.space.at(0), 1, routes, state_of, lanes, add_loads},
               throw_if_interrupted)
          .at(workload.name);
  if (!result.failure.empty()) throw Error("{}: {}", workload.name, result.failure);
  tell_console(lines);
  return fmt::format(
      "The counters now rise as under the workload {}. `echo idle > $IBCCSWEEP_CONSOLE` stops "
      "that.\n",
      workload.name);
}

}  // namespace ibccsweep
