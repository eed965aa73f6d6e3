// What `hotspots --json` prints, and what `--against` reads back from it.

#include "report/export/exports.hpp"
#include "report/export/json.hpp"
#include "report/hotspot_wording.hpp"

namespace ibccsweep {
namespace {

Json rate_or_null(const PortSample& sample) { return sample.busy ? Json(sample.gbps) : Json(); }

Json port_entry(const HotspotReport& report, PortRef port) {
  return {{"node", report.names[port.node]},
          {"guid", format_guid(report.topology.nodes[port.node].guid)},
          {"port", port.port},
          {"peer", report.names[report.peer(port).node]}};
}

Json tree_entry(const HotspotReport& report, const CongestionTree& tree, PortRef port,
                const PortSample& sample) {
  Json entry = port_entry(report, port);
  entry.update({{"role", port == tree.root ? "root" : "victim"},
                {"wait", sample.waiting ? Json(report.totals.at(port).wait_ticks) : Json()},
                {"wait_share", sample.waiting ? Json(*sample.waiting) : Json()},
                {"gbps", rate_or_null(sample)},
                {"cause", CongestionTree::kCauses[tree.cause]},
                {"root", port_name(report.topology, report.names, tree.root)},
                {"logged_events", report.totals.at({port.node, 0}).logged_events},
                {"senders", Json::array()}});
  if (port != tree.root && !is_of_switch(report.topology, port)) {
    entry["senders"].push_back({{"node", report.names[port.node]}, {"gbps", rate_or_null(sample)}});
    return entry;
  }
  for (const auto& sender : tree.senders_behind(report.topology, port)) {
    entry["senders"].push_back(
        {{"node", report.names[sender.port.node]}, {"gbps", rate_or_null(sender.sample)}});
  }
  return entry;
}

/// The roots of all episodes and then their victims, each port as in the worst episode that has it.
Json ports_of(const HotspotReport& report) {
  Json ports = Json::array();
  std::set<PortRef> listed;
  std::vector<const CongestionTree*> trees;
  for (const std::size_t place : report.worst_first()) {
    for (const CongestionTree& tree : report.episodes[place].trees) {
      if (!listed.insert(tree.root).second) continue;
      trees.push_back(&tree);
      ports.push_back(tree_entry(report, tree, tree.root, tree.sample));
    }
  }
  std::multimap<double, Json, std::greater<>> victims;
  for (const CongestionTree* tree : trees) {
    for (const auto& victim : tree->victims) {
      if (!listed.insert(victim.port).second) continue;
      victims.emplace(victim.sample.held(), tree_entry(report, *tree, victim.port, victim.sample));
    }
  }
  for (auto& [held, entry] : victims) ports.push_back(std::move(entry));
  return ports;
}

Json waiting_entry(Json entry, const Episode::Waiting& waiting) {
  entry.update({{"role", role_of(waiting)},
                {"caused_seconds", waiting.caused},
                {"own_seconds", waiting.own},
                {"suffered_seconds", waiting.suffered + waiting.undecided}});
  return entry;
}

/// A job that is neither a cause nor a victim for certain goes under `undecided`.
void add_job(Json& parent, const JobName& job, const Episode::Waiting& waiting) {
  parent[waiting.is_cause() || waiting.is_victim() ? "jobs" : "undecided"].push_back(
      waiting_entry({{"id", job.id}, {"user", job.user}, {"name", job.name}}, waiting));
}

Json episode_entry(const HotspotReport& report, const Episode& episode) {
  Json entry{{"start", episode.start.count()},
             {"end", episode.end.count()},
             {"held_seconds", episode.waiting},
             {"roots", Json::array()},
             {"jobs", Json::array()},
             {"undecided", Json::array()},
             {"held_up", hostlist_of(report.topology, episode.senders)},
             {"slowed", hostlist_of(report.topology,
                                    std::vector(episode.slowed.begin(), episode.slowed.end()))}};
  for (const Episode::Root& root : episode.main_roots()) {
    entry["roots"].push_back(port_entry(report, root.port));
    entry["roots"].back().update(
        {{"cause", CongestionTree::kCauses[root.cause]}, {"gbps", rate_or_null(root.sample)}});
  }
  for (const auto& [job, waiting] : episode.ranked_jobs()) add_job(entry, job, waiting);
  return entry;
}

Json activity_entry(const Activity& activity) {
  return {{"name", activity.name},
          {"user", activity.user},
          {"sending_ports", activity.sending_ports},
          {"gbps", activity.gbps},
          {"held_share", activity.held},
          {"is_cause", activity.is_cause}};
}

std::vector<Activity> activities_in(const Json& entries) {
  std::vector<Activity> all;
  for (const Json& entry : entries) {
    all.push_back({printable(entry.at("name").get<std::string>()),
                   printable(entry.at("user").get<std::string>()), entry.at("sending_ports"),
                   entry.at("gbps"), entry.at("held_share"), entry.at("is_cause")});
  }
  return all;
}

Json load_entry(const WatchSummary& summary) {
  Json load{{"congested_share", summary.congested_share},
            {"held_ports", summary.held_ports},
            {"jobs", Json::array()},
            {"hosts", Json::array()}};
  for (const Activity& job : summary.jobs) load["jobs"].push_back(activity_entry(job));
  for (const Activity& host : summary.hosts) load["hosts"].push_back(activity_entry(host));
  return load;
}

Json change_entry(const WatchChange& change) {
  Json entry{
      {"verdict", verdict_of(change)},
      {"load_is_alike", change.is_load_alike()},
      {"similarity", change.similarity},
      {"congested_share",
       {{"before", change.before.congested_share}, {"after", change.after.congested_share}}},
      {"held_ports", {{"before", change.before.held_ports}, {"after", change.after.held_ports}}},
      {"changes", Json::array()}};
  for (const WatchChange::Row& row : change.rows) {
    entry["changes"].push_back(
        {{"name", row.before.name},
         {"user", row.before.user},
         {"speed", row.speed()},
         {"gbps", {{"before", row.before.gbps}, {"after", row.after.gbps}}},
         {"held_share", {{"before", row.before.held}, {"after", row.after.held}}}});
  }
  return entry;
}

}  // namespace

std::string to_json(const HotspotReport& report) {
  Json json{{"state", HotspotReport::kStates[report.state()]},
            {"verdict", verdict_of(report)},
            {"began", format_timestamp(report.began)},
            {"seconds", report.length.count()},
            {"readings", report.readings},
            {"gets", report.gets}};
  if (report.change) json["against"] = change_entry(*report.change);
  for (const char* list :
       {"episodes", "jobs", "undecided", "users", "ports", "degraded", "unseen"}) {
    json[list] = Json::array();
  }
  for (const Episode& episode : report.episodes) {
    json["episodes"].push_back(episode_entry(report, episode));
  }
  for (const auto& [job, waiting] : report.jobs) add_job(json, job, waiting);
  for (const auto& [job, waiting] : report.users) {
    json["users"].push_back(waiting_entry({{"user", job.user}}, waiting));
  }
  json["ports"] = ports_of(report);
  for (const PortRef port : report.degraded) {
    json["degraded"].push_back(
        {{"node", report.names[port.node]},
         {"port", port.port},
         {"rate", report.topology.port(port).rate.value_or(LinkRate()).text()}});
  }
  for (const PortRef port : report.unseen) {
    json["unseen"].push_back({{"node", report.names[port.node]}, {"port", port.port}});
  }
  json["cc"] = {{"is_unseen", report.is_blind_to_cc},
                {"slowed", hostlist_of(report.topology, report.slowed)},
                {"marked", hostlist_of(report.topology, report.marked)}};
  json["notes"] = report.notes;
  json["load"] = load_entry(report.summary);
  return dump(json) + '\n';
}

WatchSummary read_watch_summary(const Source& source) {
  const Json json = Json::parse(source->text(), nullptr, false);
  const auto refusal = [&](std::string_view why) { return InputError(Location{source}, why); };
  if (trim(source->text()).empty()) throw refusal("the file is empty");
  if (!json.is_object() || !json.contains("ports")) {
    throw refusal(
        "--against takes a whole file of what `hotspots --json` has printed, and this is none");
  }
  if (!json.contains("load")) {
    throw refusal(
        "an older release wrote this file, without the rates of hosts and jobs that a comparison "
        "needs");
  }
  try {
    const Json& load = json.at("load");
    return {json.at("seconds"),
            load.at("congested_share"),
            load.at("held_ports"),
            json.at("state") == "unknown",
            activities_in(load.at("jobs")),
            activities_in(load.at("hosts"))};
  } catch (const Json::exception& error) {
    throw refusal(fmt::format("this is not as `hotspots --json` has printed it: {}", error.what()));
  }
}

}  // namespace ibccsweep
