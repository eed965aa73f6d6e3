#include "cc/registry/registry.hpp"
#include "operate/scenario_campaign.hpp"
#include "operate/site/hotspots.hpp"
#include "sweep/checks/site_checks.hpp"
#include "topology/dump.hpp"

namespace ibccsweep {
namespace {

constexpr std::array kCompanions{".site.yaml", ".topo", ".lfts"};

Path companion(Path file, const char* extension) { return file.replace_extension(extension); }

using HostPair = std::pair<PortRef, PortRef>;

/// Each host that receives through a victim of the tree gets the sender behind that port whose rate
/// is nearest its own.
std::vector<HostPair> guess_victims(const HotspotReport& report, const Routes& routes,
                                    const CongestionTree& tree, std::vector<PortRef>& senders) {
  std::vector<HostPair> flows;
  for (const PortRef to : report.topology.end_ports()) {
    const double rate = to.port == 0 ? 0 : report.gbps(report.peer(to));
    if (rate == 0 || report.sample(report.peer(to)).busy < 0.002 || contains(tree.receivers, to) ||
        senders.size() < 3) {
      continue;
    }
    const auto gap = [&](PortRef from) {
      const auto path =
          from == to ? std::vector<PortRef>() : routes.path(report.topology, from, to);
      const bool is_held_up =
          path.size() > 1 &&
          std::ranges::count(tree.victims, path[1], &CongestionTree::Victim::port) > 0;
      return is_held_up ? std::abs(report.gbps(from) - rate) / rate : 1;
    };
    const auto from = std::ranges::min_element(senders, {}, gap);
    if (gap(*from) > 0.2) continue;
    flows.emplace_back(*from, to);
    senders.erase(from);
  }
  return flows;
}

/// A port goes by its host's name where that is plain and names no other port, and else by its
/// GUID.
std::string name_of(PortRef port, const Topology& topology, const HostIndex& index) {
  static const Pattern plain(R"(^[A-Za-z][\w.-]*$)");
  const std::string host(topology.nodes[port.node].host());
  return plain.search(host) && index.find(host) == std::vector{port}
             ? host
             : format_guid(topology.port(port).guid);
}

FlowGroup group_of(std::string name, const std::vector<HostPair>& flows, const Topology& topology) {
  const HostIndex index(topology, {});
  FlowGroup group{std::move(name)};
  for (const auto& [sender, receiver] : flows) {
    group.from.push_back(name_of(sender, topology, index));
    std::string to = name_of(receiver, topology, index);
    if (!contains(group.to, to)) group.to.push_back(std::move(to));
  }
  if (group.to.size() > 1 && group.to.size() == group.from.size()) {
    group.pairing = Pairing::in_order;
  }
  return group;
}

}  // namespace

void require_room_for_campaign(const Path& file) {
  std::vector<Path> paths{file};
  for (const char* extension : kCompanions) paths.push_back(companion(file, extension));
  for (const Path& path : paths) {
    if (exists(path) || std::ranges::count(paths, path) > 1) {
      throw InputError("{} is in the way; give --campaign another name", path.string());
    }
  }
}

std::string write_seen_campaign(const HotspotReport& report, const Routes& routes,
                                const Campaign& site, const Path& file) {
  if (report.congestion.state() == Congestion::State::unknown) {
    return "No campaign was written, since the counters do not show whether there is a hotspot.";
  }
  const auto& trees = report.congestion.trees;
  if (trees.empty()) return "No campaign was written, since there is no hotspot.";
  std::vector<PortRef> senders = report.senders_behind(trees[0], trees[0].root);
  if (senders.empty() || trees[0].receivers.empty() ||
      !report.topology.nodes[trees[0].root.node].is_switch()) {
    return "No campaign was written, since the counters do not show which hosts send and receive "
           "at the worst hotspot.";
  }
  const CongestionTree& tree = trees[0];
  const auto victims = guess_victims(report, routes, tree, senders);
  std::vector<PortRef> receivers = tree.receivers;
  std::ranges::stable_sort(receivers, std::greater(),
                           [&](PortRef to) { return report.gbps(report.peer(to)); });
  std::vector<HostPair> hot;
  for (const PortRef from : senders) {
    if (const PortRef to = receivers[hot.size() % receivers.size()]; to != from) {
      hot.emplace_back(from, to);
    }
  }

  const Gbps link = report.topology.port(senders[0]).rate.value_or(LinkRate()).gbps();
  const TuningScale scale{link, static_cast<unsigned>(senders.size())};
  const Mechanism& mechanism =
      mechanism_set_by(site.sweep.base, usual_mechanism(*site.sweep.dialect));
  ScenarioCampaign search{.name = "hotspot",
                          .heading = {"This is the worst hotspot that `ibccsweep hotspots` saw. "
                                      "Who sends to whom is a guess that fits the counters."},
                          .mechanism = &mechanism,
                          .space = mechanism.tuning_space(scale),
                          .tolerance = kUsualTolerance};
  search.schedule.search = {.method = SearchMethod::adaptive, .budget = 60};

  Site modelled{.fabric = {.kind = FabricKind::model},
                .subnet_manager = {.base_config = site.sweep.base_path}};
  Assumptions& model = modelled.fabric.model;
  model.window =
      Seconds(1e-6 * std::ceil(scale.packet_time().count() * 1e6 * (3000 + (400 * scale.senders))));
  model.longest_window = 8 * model.window;
  model.warmup = model.window / 4;
  if (routing_of(site, report.topology).is_adaptive) model.routing = RoutingKind::adaptive;

  Scenario& seen = search.scenarios.emplace_back(
      Scenario{"seen",
               {group_of("senders", hot, report.topology)},
               model,
               {{"hotspot", "the hotspot at " + report.names[tree.root.node], "senders_gbps"}}});
  if (!victims.empty()) {
    seen.flows.push_back(group_of("victims", victims, report.topology));
    seen.measures.push_back({"victims", "the flows that it holds up", "victims_gbps"});
  }
  seen.measures.back().is_target = true;

  const Path site_file = companion(file, kCompanions[0]);
  const Path dump = companion(file, kCompanions[1]);
  const Path tables = companion(file, kCompanions[2]);
  replace_file(site_file, to_yaml(modelled, {dump.filename(), tables.filename()}));
  replace_file(dump, write_dump(report.topology));
  replace_file(tables, write_route_dump(report.topology, routes));
  replace_file(file, search.to_yaml(modelled, site_file.filename()));
  return fmt::format("To look for settings that tame it: ibccsweep run {} -o results",
                     shell_word(file.string()));
}

}  // namespace ibccsweep
