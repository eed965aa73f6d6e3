#include "operate/hotspots/seen_campaign.hpp"

#include "cc/registry/registry.hpp"
#include "operate/scenario_campaign.hpp"
#include "report/hotspot_wording.hpp"
#include "topology/dump.hpp"
#include "topology/hostlist.hpp"

namespace ibccsweep {
namespace {

constexpr std::array kCompanions{".site.yaml", ".topo", ".lfts"};
/// Each workload is a scenario for `tune`, and costs it time.
constexpr std::size_t kMostWorkloads = 3;
/// No counter shows the size of a message. This much of an allreduce fills a link for a moment.
constexpr std::uint64_t kBytesForEachRank = 256 << 10;

Path companion(Path file, const char* extension) { return file.replace_extension(extension); }

/// Turns the flows of episodes into scenarios.
class SeenScenarios {
 public:
  SeenScenarios(const HotspotReport& report, const Site& site)
      : topology_(report.topology), given_(site.ports), index_(topology_, site.ports) {}

  /// Passes over an episode that gives no flows, or those of an earlier one.
  void add(const Episode& episode, const Assumptions& model, const std::string& place) {
    Scenario scenario{
        scenarios.empty() ? "seen" : fmt::format("seen{}", scenarios.size() + 1), {}, model};
    const bool has_victim = std::ranges::any_of(episode.flows, &SeenFlows::is_victim);
    for (const SeenFlows& flows : episode.flows) {
      const std::string kind = flows.is_victim ? "victims" : "senders";
      const auto count = std::ranges::count_if(
          scenario.flows, [&](const FlowGroup& group) { return group.name.starts_with(kind); });
      const FlowGroup group =
          group_of(count == 0 ? kind : fmt::format("{}{}", kind, count + 1), flows);
      if (TrafficPlan{{group}}.hosts().size() < 2) continue;
      const std::string who = flows.job.id.empty() ? "hosts" : job_label(flows.job);
      scenario.measures.push_back({group.name,
                                   fmt::format("{}: {} {}", group.name, who,
                                               flows.is_victim ? "held up" : "at work " + place),
                                   judged_metric(group), std::nullopt,
                                   flows.is_victim || !has_victim});
      scenario.flows.push_back(group);
      add_servers(flows, group);
    }
    const auto is_same = [&](const Scenario& other) {
      return std::ranges::equal(other.flows, scenario.flows, {}, &FlowGroup::text,
                                &FlowGroup::text);
    };
    if (scenario.flows.empty() || std::ranges::any_of(scenarios, is_same)) return;
    scenarios.push_back(std::move(scenario));
  }

  /// The servers that were seen at work, and those that were not but are named like servers.
  /// Without the first there are none, and `tune` then goes by the names itself.
  [[nodiscard]] Strings storage() const {
    const Strings hosts = index_.all();
    std::set<std::string> named;
    std::ranges::copy_if(hosts, std::inserter(named, named.end()), is_named_like_storage);
    if (servers_.empty() || 2 * named.size() >= hosts.size()) named.clear();
    named.insert(servers_.begin(), servers_.end());
    return {named.begin(), named.end()};
  }

  std::vector<Scenario> scenarios;

 private:
  /// A port goes by its host's name if that leads back to it, and else by its GUID.
  [[nodiscard]] std::string name_of(PortRef port) const {
    const Guid guid = topology_.port(port).guid;
    const auto given = std::ranges::find(given_, guid, &GivenPorts::value_type::second);
    if (given != given_.end()) return given->first;
    const std::string host = host_name_of(topology_, port);
    const auto ports = index_.find(host);
    return !ports.empty() && ports.front() == port ? host : format_guid(guid);
  }

  /// Leaves out the further rails of a host whose first one is there, and then sets `has_rails`.
  [[nodiscard]] Strings hosts_of(const std::vector<PortRef>& ports, bool& has_rails) const {
    Strings hosts;
    for (const PortRef port : ports) {
      const auto rails = index_.find(host_name_of(topology_, port));
      if (!rails.empty() && rails.front() != port && contains(ports, rails.front())) {
        has_rails = true;
      } else if (topology_.nodes[port.node].type == NodeType::adapter) {
        hosts.push_back(name_of(port));
      }
    }
    // Slurm gives out ranks in the order of the names.
    return hosts.empty() ? hosts : expand_hostlist(to_hostlist(hosts));
  }

  [[nodiscard]] FlowGroup group_of(std::string name, const SeenFlows& flows) const {
    FlowGroup group{std::move(name)};
    if (flows.shape == SeenFlows::Shape::in_order) {
      for (const PortRef port : flows.from) group.from.push_back(name_of(port));
      for (const PortRef port : flows.to) group.to.push_back(name_of(port));
      if (group.to.size() > 1) group.pairing = Pairing::in_order;
      return group;
    }
    bool has_rails = false;
    group.from = hosts_of(flows.from, has_rails);
    group.to = hosts_of(flows.to, has_rails);
    if (flows.shape == SeenFlows::Shape::collective && group.from.size() > 1) {
      const std::size_t ranks = group.from.size();
      group = FlowGroup::of(Collective::allreduce, group.name, Strings(group.from));
      group.shape.message_bytes = std::min<std::uint64_t>(kBytesForEachRank * ranks, 1 << 30);
    }
    if (has_rails) group.shape.rails = FlowShape::kAllRails;
    return group;
  }

  void add_servers(const SeenFlows& flows, const FlowGroup& group) {
    if (flows.direction == SeenFlows::Direction::writes) {
      servers_.insert(group.to.begin(), group.to.end());
    }
    if (flows.direction == SeenFlows::Direction::reads) {
      servers_.insert(group.from.begin(), group.from.end());
    }
  }

  const Topology& topology_;
  const GivenPorts& given_;
  HostIndex index_;
  std::set<std::string> servers_;  ///< the hosts in no job that jobs write to or read from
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
  if (!is_directory(absolute(file).parent_path())) {
    throw InputError("there is no directory for {}; create it, or give --campaign another path",
                     file.string());
  }
}

std::string write_seen_campaign(const HotspotReport& report, const Routes& routes,
                                const Campaign& site, const Path& file) {
  if (report.state() == HotspotReport::State::unknown) {
    return "No campaign was written, since the counters do not show whether there is a hotspot.";
  }
  if (report.episodes.empty()) return "No campaign was written, since there is no hotspot.";
  const auto order = report.worst_first();
  const auto& held_up = report.episodes[order[0]].senders;
  const TuningScale scale{(held_up.empty() ? std::nullopt : report.topology.port(held_up[0]).rate)
                              .value_or(report.topology.usual_rate())
                              .gbps(),
                          static_cast<unsigned>(std::max<std::size_t>(held_up.size(), 2))};

  const Site& live = site.required_site();
  Site modelled{.fabric = {.kind = FabricKind::model, .exempt = live.fabric.exempt},
                .subnet_manager = {.base_config = site.sweep.base_path},
                .ports = live.ports};
  Assumptions& model = modelled.fabric.model;
  model.window =
      Seconds(1e-6 * std::ceil(scale.packet_time().count() * 1e6 * (3000 + (400 * scale.senders))));
  model.longest_window = 8 * model.window;
  model.warmup = model.window / 4;
  if (report.is_adaptive) model.routing = RoutingKind::adaptive;

  SeenScenarios seen(report, live);
  for (const std::size_t place : order) {
    const Episode& episode = report.episodes[place];
    if (seen.scenarios.size() == kMostWorkloads) break;
    seen.add(episode, model, describe_place(report.topology, report.names, episode));
  }
  if (seen.scenarios.empty()) {
    return "No campaign was written, since the counters do not show which hosts send and receive "
           "at the hotspots.";
  }
  modelled.storage = live.storage.empty() ? seen.storage() : live.storage;

  const Mechanism& mechanism =
      mechanism_set_by(site.sweep.base, usual_mechanism(*site.sweep.dialect));
  ScenarioCampaign search{
      .name = "hotspot",
      .heading =
          {"These are the worst episodes that `ibccsweep hotspots` saw. Who sends to whom, and "
           "in what",
           "messages, is a guess that fits the counters. Correct it where you know better."},
      .mechanism = &mechanism,
      .space = mechanism.tuning_space(scale),
      .scenarios = std::move(seen.scenarios),
      .tolerance = kUsualTolerance};
  search.schedule.search = {.method = SearchMethod::adaptive, .budget = 60};

  const Path site_file = companion(file, kCompanions[0]);
  const Path dump = companion(file, kCompanions[1]);
  const Path tables = companion(file, kCompanions[2]);
  replace_file(site_file, to_yaml(modelled, {dump.filename(), tables.filename()}));
  replace_file(dump, write_dump(report.topology));
  replace_file(tables, write_route_dump(report.topology, routes));
  replace_file(file, search.to_yaml(modelled, site_file.filename()));
  const bool may_hide_storage = modelled.storage.empty() && !report.knows_jobs;
  return fmt::format("{}To look for a cure: ibccsweep tune {} --traffic {} -o tuned",
                     may_hide_storage
                         ? "Without jobs, a storage server cannot be told from another "
                           "receiver, so name any with --storage. "
                         : "",
                     shell_word(site_file.string()), shell_word(file.string()));
}

}  // namespace ibccsweep
