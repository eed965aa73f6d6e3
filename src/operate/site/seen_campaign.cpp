#include "operate/site/seen_campaign.hpp"

#include "cc/registry/registry.hpp"
#include "formats/cc_switches.hpp"
#include "operate/tune/stage.hpp"
#include "operate/tune/subject.hpp"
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

class FlowWriter {
 public:
  explicit FlowWriter(const Topology& topology) : topology_(topology), index_(topology, {}) {}

  [[nodiscard]] std::string group(const std::string& name,
                                  const std::vector<HostPair>& flows) const {
    Strings from;
    Strings to;
    for (const auto& [sender, receiver] : flows) {
      from.push_back(name_of(sender));
      if (!contains(to, name_of(receiver))) to.push_back(name_of(receiver));
    }
    return fmt::format("      {}: {{from: \"{}\", to: \"{}\"{}}}\n", name, join(from, ","),
                       join(to, ","),
                       to.size() > 1 && to.size() == from.size() ? ", pairing: in-order" : "");
  }

 private:
  [[nodiscard]] std::string name_of(PortRef port) const {
    static const Pattern plain(R"(^[A-Za-z][\w.-]*$)");
    const std::string host(topology_.nodes[port.node].host());
    return plain.search(host) && index_.find(host) == std::vector{port}
               ? host
               : format_guid(topology_.port(port).guid);
  }

  const Topology& topology_;
  HostIndex index_;
};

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
  const FlowWriter writer(report.topology);
  tuning::Scenario scenario{
      "seen",
      "    flows:\n" + writer.group("senders", hot),
      {{"hotspot", "the hotspot at " + report.names[tree.root.node], "seen_senders_gbps"}}};
  if (!victims.empty()) {
    scenario.keys += writer.group("victims", victims);
    scenario.measures.push_back({"victims", "the flows that it holds up", "seen_victims_gbps"});
  }
  scenario.measures.back().kind = tuning::Measure::Kind::victim;
  const tuning::Stage stage{.name = "hotspot",
                            .comment =
                                "The worst hotspot that `ibccsweep hotspots` saw. Who sends to "
                                "whom is a guess that fits the counters.",
                            .site = companion(file, kCompanions[0]).filename(),
                            .space = usual_mechanism(site.sweep.dialect).tuning_space(scale),
                            .scenarios = {scenario},
                            .tolerance = 0.03,
                            .schedule = "search: {method: adaptive, budget: 60}"};

  const double window_us =
      std::ceil(scale.packet_time().count() * 1e6 * (3000 + (400 * scale.senders)));
  const auto name = [&](std::size_t which) {
    return tuning::yaml_text(companion(file, kCompanions.at(which)).filename().native());
  };
  std::string keys = fmt::format(
      "version: 1\nfabric:\n  kind: model\n  topology: {}\n  routes: {}\n  simulate: {{from: "
      "{:.0f}us, to: {:.0f}us}}\n  model: {{buffer: {}, routing: {}}}\n",
      name(1), name(2), window_us, 8 * window_us, stage.space.buffer_bytes,
      routing_of(site, report.topology).is_adaptive ? "adaptive" : "static");
  if (site.sweep.base_path) {
    keys += fmt::format("subnet_manager: {{base_config: {}}}\n",
                        tuning::yaml_text(absolute(*site.sweep.base_path).native()));
  }
  replace_file(companion(file, kCompanions[0]), keys);
  replace_file(companion(file, kCompanions[1]), write_dump(report.topology));
  replace_file(companion(file, kCompanions[2]), write_route_dump(report.topology, routes));
  replace_file(file, stage.text());
  return fmt::format("To look for settings that tame it: ibccsweep run {} -o results",
                     shell_word(file.string()));
}

}  // namespace ibccsweep
