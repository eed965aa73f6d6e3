#include "report/export/exports.hpp"
#include "report/export/json.hpp"
#include "report/wording.hpp"

namespace ibccsweep {

std::string to_json(const Inspection& found) {
  Json json{{"mechanism", found.mechanism},
            {"against", found.against},
            {"groups", Json::array()},
            {"drift", Json::array()},
            {"notes", found.notes}};
  for (const Inspection::Group& group : found.groups) {
    Json settings = Json::object();
    for (const auto& [name, value] : group.settings) settings[name] = from(value);
    json["groups"].push_back({{"kind", group.is_switch ? "switch" : "adapter"},
                              {"state", Inspection::kStates[group.state]},
                              {"settings", settings},
                              {"ports", group.ports}});
  }
  for (const auto& [node, port, guid, difference] : found.drift) {
    json["drift"].push_back({{"node", node},
                             {"port", port},
                             {"guid", format_guid(guid)},
                             {"field", difference.field},
                             {"wanted", difference.wanted},
                             {"found", difference.found}});
  }
  return dump(json) + '\n';
}

std::string to_json(const HotspotReport& report) {
  const auto gbps_of = [&](PortRef port) {
    return report.sample(port).busy ? Json(report.gbps(port)) : Json();
  };
  const auto entry_for = [&](const CongestionTree& tree, PortRef port) {
    const PortSample sample = report.sample(port);
    Json entry{{"node", report.names[port.node]},
               {"guid", format_guid(report.topology.nodes[port.node].guid)},
               {"port", port.port},
               {"peer", report.names[report.peer(port).node]},
               {"role", port == tree.root ? "root" : "victim"},
               {"wait", sample.waiting ? Json(sample.wait_ticks) : Json()},
               {"wait_share", sample.waiting ? Json(*sample.waiting) : Json()},
               {"gbps", gbps_of(port)},
               {"cause", CongestionTree::kCauses[tree.cause]},
               {"root", port_name(report, tree.root)},
               {"logged_events", find_in(report.logged_events, port.node).value_or(0)},
               {"senders", Json::array()}};
    for (const PortRef sender : report.senders_behind(tree, port)) {
      entry["senders"].push_back({{"node", report.names[sender.node]}, {"gbps", gbps_of(sender)}});
    }
    return entry;
  };

  Json json{{"state", Congestion::kStates[report.congestion.state()]},
            {"verdict", verdict_of(report)},
            {"seconds", report.length.count()},
            {"ports", Json::array()},
            {"degraded", Json::array()},
            {"unseen", Json::array()},
            {"notes", report.notes}};
  std::set<PortRef> listed;
  for (const CongestionTree& tree : report.congestion.trees) {
    listed.insert(tree.root);
    json["ports"].push_back(entry_for(tree, tree.root));
  }
  std::multimap<double, Json, std::greater<>> victims;
  for (const CongestionTree& tree : report.congestion.trees) {
    for (const auto& victim : tree.victims) {
      if (listed.insert(victim.port).second) {
        victims.emplace(report.sample(victim.port).waiting.value_or(0),
                        entry_for(tree, victim.port));
      }
    }
  }
  for (auto& [waiting, entry] : victims) json["ports"].push_back(std::move(entry));
  for (const PortRef port : report.congestion.degraded) {
    json["degraded"].push_back(
        {{"node", report.names[port.node]},
         {"port", port.port},
         {"rate", report.topology.port(port).rate.value_or(LinkRate()).text()}});
  }
  for (const PortRef port : report.congestion.unseen) {
    json["unseen"].push_back({{"node", report.names[port.node]}, {"port", port.port}});
  }
  return dump(json) + '\n';
}

}  // namespace ibccsweep
