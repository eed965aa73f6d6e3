#include "operate/site/storage_check.hpp"

#include "fabric/mad/lane_tables.hpp"
#include "fabric/mad/path_records.hpp"
#include "workload/qos_options.hpp"

namespace ibccsweep {
namespace {

using Drifts = std::vector<Inspection::Drift>;

void check_path_records(const LiveSite& site, const StorageRule& rule, const Strings& names,
                        Drifts& drifts) {
  // One rule covers all clients, so a few of them show whether it holds.
  constexpr std::size_t kClients = 4;
  std::vector<const EndPort*> servers;
  std::vector<const EndPort*> clients;
  for (const EndPort& end : site.subnet().ports) {
    if (contains(rule.ports, end.guid)) {
      servers.push_back(&end);
    } else if (!end.is_switch() && !site.roles().is_exempt(end) && clients.size() < kClients) {
      clients.push_back(&end);
    }
  }
  if (servers.empty()) {
    drifts.push_back({"the QoS policy",
                      0,
                      rule.ports.front(),
                      {"storage ports on this fabric", std::to_string(rule.ports.size()), "0"}});
  }
  const Lid master = lid_of_master(site.port());
  for (const EndPort* server : servers) {
    std::vector<std::pair<Lid, Lid>> pairs;
    for (const EndPort* client : clients) {
      pairs.insert(pairs.end(), {{client->lid, server->lid}, {server->lid, client->lid}});
    }
    auto levels = path_service_levels(site.port(), master, pairs);
    // Partitions may keep some clients from a server, so only a server with no path at all is
    // wrong.
    const bool has_path = std::erase(levels, std::nullopt) < pairs.size();
    std::erase(levels, rule.level);
    if (has_path && levels.empty()) continue;
    drifts.push_back({names[server->ref.node],
                      server->ref.port,
                      server->guid,
                      {"the SL of its path records", std::to_string(rule.level),
                       has_path ? std::to_string(levels.front().value_or(0)) : "no path"}});
  }
}

/// OpenSM wraps the lanes that a port does not have around those that it has.
bool keeps_storage_apart(const LaneTables& held, const model::PortLanes& wanted, unsigned level) {
  const auto fits = [&](unsigned lanes) {
    return held.lane_of(level) == wanted.lane_of_level.at(level) % lanes &&
           held.lane_of(0) == wanted.lane_of_level[0] % lanes;
  };
  return held.lane_of(level) != held.lane_of(0) &&
         std::ranges::any_of(std::array{2U, 4U, 8U, 16U}, fits);
}

void check_lanes(const LiveSite& site, const ConfigFile& config, unsigned level,
                 const Strings& names, Drifts& drifts) {
  const model::ServiceLevels levels = service_levels_under(config, {});
  const LaneSnapshot snapshot = read_lane_tables(site.port(), site.subnet());
  for (const EndPort& end : site.subnet().ports) {
    if (site.roles().is_exempt(end)) continue;
    const auto wanted =
        (end.is_switch() ? levels.switches : levels.adapters).value_or(model::PortLanes());
    for (const unsigned number : end.is_switch() ? end.linked_ports : std::vector{end.ref.port}) {
      const auto held = find_in(snapshot, std::pair(end.guid, number));
      if (held && keeps_storage_apart(*held, wanted, level)) continue;
      drifts.push_back(
          {names[end.ref.node],
           number,
           end.guid,
           {fmt::format("the lanes of SL 0 and SL {}", level),
            fmt::format("{} and {}", wanted.lane_of_level[0], wanted.lane_of_level.at(level)),
            held ? fmt::format("{} and {}", held->lane_of(0), held->lane_of(level))
                 : "no answer"}});
    }
  }
}

}  // namespace

std::string describe_storage_level(const StorageRule& rule) {
  return fmt::format(
      "Paths to and from storage have SL {}, which has a lane of its own on every port. "
      "Connections that were open before keep their old SL.",
      rule.level);
}

Drifts check_storage_level(const LiveSite& site, const ConfigFile& config,
                           const StorageRule& rule) {
  const Strings names = site.node_names();
  Drifts drifts;
  check_path_records(site, rule, names, drifts);
  check_lanes(site, config, rule.level, names, drifts);
  return drifts;
}

}  // namespace ibccsweep
