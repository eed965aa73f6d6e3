#include "report/hotspot_wording.hpp"

#include <fmt/core.h>

#include "report/wording.hpp"

namespace ibccsweep {
namespace {

using Cause = CongestionTree::Cause;
using State = HotspotReport::State;

constexpr std::size_t kLongestHostlist = 160;

std::string short_hostlist(const Topology& topology, std::span<const PortRef> ports) {
  return shortened(hostlist_of(topology, ports), kLongestHostlist);
}

Strings jobs_where(const Episode& episode, bool (*test)(const Episode::Waiting&)) {
  Strings labels;
  for (const auto& [job, waiting] : episode.ranked_jobs()) {
    if (test(waiting)) labels.push_back(job_label(job));
  }
  return labels;
}

std::string describe_cause(const Topology& topology, const Episode::Root& root) {
  switch (root.cause) {
    case Cause::overload:
      return root.sample.busy >= PortSample::kFull
                 ? "more is sent than the link can carry"
                 : "more is sent than the link can carry, in bursts or in turns";
    case Cause::degraded_link:
      return fmt::format(
          "the link runs at {}, slower than the others on its switch, so look at the cable first",
          topology.port(root.port).rate.value_or(LinkRate()).text());
    case Cause::slow_receiver:
      return "the host takes in less than its link could bring";
    case Cause::marking:
      return "CC slows the senders although no link is full, so its settings may be too harsh";
    case Cause::unknown:
      break;
  }
  return "ports wait for something that the counters do not show";
}

std::string blind_spots(const HotspotReport& report) {
  Strings reasons;
  if (!report.unseen.empty()) {
    reasons.push_back(fmt::format("the wait counter is stuck or unreadable on {} of {}",
                                  grouped(report.unseen.size()),
                                  counted(report.port_count, "port")));
  }
  if (report.is_blind_to_cc) reasons.emplace_back("CC is on, and nothing shows whom it slows");
  if (report.readings == 0) reasons.emplace_back("no reading is complete yet");
  return join(reasons, ", and ");
}

std::string verdict_of_congestion(const HotspotReport& report) {
  const Episode& worst = report.episodes[report.worst_first().front()];
  std::string text = fmt::format(
      "{} in {}. {} {} {}.", counted(report.episodes.size() + report.dropped_episodes, "hotspot"),
      format_duration(report.length), report.episodes.size() == 1 ? "It" : "The worst",
      worst.main_roots()[0].cause == Cause::unknown ? "could be followed only as far as the waiting"
                                                    : "was",
      describe_place(report.topology, report.names, worst));
  if (!report.jobs.empty() && report.jobs[0].waiting.is_cause()) {
    text += fmt::format(" The most waiting was caused by {}.", job_label(report.jobs[0].job));
  } else if (report.knows_jobs) {
    text += " The counters do not show that any one job was the cause.";
  }
  const std::string reasons = blind_spots(report);
  return reasons.empty() ? text : fmt::format("{} There may be more, because {}.", text, reasons);
}

Cell seconds_cell(double seconds) {
  return Value::of(seconds < 100 ? std::round(seconds * 10) / 10 : std::round(seconds));
}

Table table_of_ranking(const std::vector<Episode::Ranked>& ranking, bool is_of_jobs,
                       std::size_t most) {
  Table table{{"job", "user", "name", "role", "to others", "to itself", "suffered"}};
  for (const auto& [job, waiting] : std::span(ranking).first(std::min(ranking.size(), most))) {
    table.rows.push_back({Value::word(job.id), Value::word(job.user), Value::word(job.name),
                          Value::word(role_of(waiting)), seconds_cell(waiting.caused),
                          seconds_cell(waiting.own),
                          seconds_cell(waiting.suffered + waiting.undecided)});
  }
  if (is_of_jobs) return table;
  const auto keep_user = [](auto& row) { row = {row[1], row[4], row[5], row[6]}; };
  keep_user(table.columns);
  std::ranges::for_each(table.rows, keep_user);
  return table;
}

}  // namespace

std::string port_name(const Topology& topology, const Strings& names, PortRef port) {
  const bool has_others = is_of_switch(topology, port) || port.port > 1;
  return has_others ? fmt::format("{} port {}", names[port.node], port.port) : names[port.node];
}

std::string rate_of(const PortSample& sample) {
  return sample.busy ? fmt::format("{:.3g} Gb/s", sample.gbps) : "an unknown rate";
}

std::string waiting_of(const PortSample& sample) {
  if (sample.is_slowed && !sample.waits()) return "slowed by CC";
  return sample.waiting ? fmt::format("waits {:.0f}% of the time", 100 * *sample.waiting)
                        : "may be waiting";
}

std::string job_label(const JobName& job) {
  return fmt::format("job {} ({}, {})", job.id, job.user, shortened(job.name, 40));
}

const char* role_of(const Episode::Waiting& waiting) {
  if (waiting.is_cause()) return "cause";
  return waiting.is_victim() ? "victim" : "undecided";
}

std::string describe_place(const Topology& topology, const Strings& names, const Episode& episode) {
  std::vector<PortRef> receivers;
  std::vector<PortRef> senders;
  Strings ports;
  for (const Episode::Root& root : episode.main_roots()) {
    const PortRef peer = peer_of(topology, root.port);
    if (!is_of_switch(topology, root.port)) {
      senders.push_back(root.port);
    } else if (is_of_switch(topology, peer)) {
      const std::string onward =
          root.receiver ? ", on the way to " + host_name_of(topology, *root.receiver) : "";
      ports.push_back(fmt::format("{} (to {}{})", port_name(topology, names, root.port),
                                  names[peer.node], onward));
    } else {
      receivers.push_back(peer);
    }
  }
  Strings places;
  if (receivers.size() == 1) {
    places.push_back(fmt::format("on the link to {} ({})", hostlist_of(topology, receivers),
                                 port_name(topology, names, peer_of(topology, receivers[0]))));
  } else if (!receivers.empty()) {
    places.push_back("on the links to " + short_hostlist(topology, receivers));
  }
  if (!ports.empty()) places.push_back("at " + join_some(ports, 3));
  if (!senders.empty()) places.push_back("at " + short_hostlist(topology, senders));
  return join(places, ", and ");
}

std::string describe_causes(const Episode& episode) {
  const Strings causes = jobs_where(episode, [](const auto& each) { return each.is_cause(); });
  if (!causes.empty()) return fmt::format("It is caused by {}.", join_some(causes, 4, " and "));
  if (episode.jobs.empty()) return {};
  const Strings suspects = jobs_where(episode, [](const auto& each) { return !each.is_victim(); });
  if (suspects.empty()) return "The counters show no job as its cause.";
  if (suspects.size() == 1) {
    return fmt::format(
        "It may come from the traffic of {}, but the counters do not single that out as the cause.",
        suspects[0]);
  }
  return fmt::format("The counters cannot tell whether it is caused by {}.",
                     join_some(suspects, 4, " or "));
}

std::string time_of_day(const HotspotReport& report, Seconds time) {
  const std::string stamp =
      format_timestamp(report.began + std::chrono::duration_cast<WallTime::duration>(time));
  return fmt::format("{} {} UTC", stamp.substr(0, 10), stamp.substr(11, 8));
}

std::string describe_time(const HotspotReport& report, const Episode& episode) {
  return fmt::format("{}, for {}", time_of_day(report, episode.start),
                     format_duration(episode.end - episode.start));
}

Strings describe_episode(const HotspotReport& report, const Episode& episode) {
  const Topology& topology = report.topology;
  const Episode::Root root = episode.main_roots().front();
  Strings lines{fmt::format("The congestion is {}. Its root sends at {}: {}.",
                            describe_place(topology, report.names, episode), rate_of(root.sample),
                            describe_cause(topology, root))};
  if (std::string causes = describe_causes(episode); !causes.empty()) {
    lines.push_back(std::move(causes));
  }
  if (const Strings victims =
          jobs_where(episode, [](const auto& each) { return each.is_victim(); });
      !victims.empty()) {
    lines.push_back(fmt::format("It holds up {}.", join_some(victims, 4)));
  }
  if (!episode.senders.empty()) {
    lines.push_back(
        fmt::format("{}: {}.",
                    episode.jobs.empty()
                        ? "These hosts are held up, whether they cause it or only share its links"
                        : "These hosts are held up",
                    short_hostlist(topology, episode.senders)));
  }
  if (!episode.slowed.empty()) {
    lines.push_back(fmt::format(
        "CC slows {}.",
        short_hostlist(topology, std::vector(episode.slowed.begin(), episode.slowed.end()))));
  }
  return lines;
}

Strings closing_notes(const HotspotReport& report) {
  Strings notes;
  if (!report.marked.empty()) {
    notes.push_back(
        fmt::format("Marked packets reached {}.", short_hostlist(report.topology, report.marked)));
  }
  Strings slow;
  for (const PortRef port : report.degraded) {
    slow.push_back(fmt::format("{} ({})", port_name(report.topology, report.names, port),
                               report.topology.port(port).rate.value_or(LinkRate()).text()));
  }
  if (!slow.empty()) {
    notes.push_back(fmt::format("These links are slower than the other links of their switch: {}.",
                                join_some(slow, 8)));
  }
  if (!report.knows_jobs && !report.episodes.empty()) {
    notes.emplace_back("To have the jobs named, run this where squeue works, or pass --job-list.");
  }
  if (report.dropped_episodes > 0) {
    notes.push_back(fmt::format("The mildest {} only counted.",
                                counted(report.dropped_episodes, "episode is", "episodes are")));
  }
  notes.insert(notes.end(), report.notes.begin(), report.notes.end());
  return notes;
}

std::string verdict_of(const HotspotReport& report) {
  if (report.state() == State::congested) return verdict_of_congestion(report);
  const std::string length = format_duration(report.length);
  if (report.state() == State::unknown) {
    const bool are_others_clear =
        report.unseen.size() < report.port_count && !report.is_blind_to_cc && report.readings > 0;
    return fmt::format("Whether there was congestion in {} is unknown, because {}.{}", length,
                       blind_spots(report),
                       are_others_clear ? " The other ports show no hotspot." : "");
  }
  if (report.had_other_waiting) {
    return fmt::format(
        "No hotspot in {}: some ports wait, as on any busy fabric, but no link stands out.",
        length);
  }
  return fmt::format("No congestion in {}: no port waited for as much as {:g}% of a reading.",
                     length, 100 * PortSample::kWaiting);
}

std::string verdict_of(const WatchChange& change) {
  const auto& [before, after, is_by_job, similarity, absent_causes, rows] = change;
  std::string text = fmt::format(
      "In the earlier watch there was a hotspot for {:.0f}% of the time, and now for {:.0f}%. On "
      "average "
      "{:.2g} adapters were held up, and now {:.2g}.",
      100 * before.congested_share, 100 * after.congested_share, before.held_ports,
      after.held_ports);
  const char* const who = is_by_job ? "jobs" : "hosts";
  if (change.is_load_alike()) {
    text += fmt::format(" The load was alike: the same {} did {:.0f}% of the sending.", who,
                        100 * similarity);
  } else if (!absent_causes.empty()) {
    text += fmt::format(
        " The load was not alike, since {} caused congestion before and now sent less than half as "
        "much. "
        "Unless a change holds that back, the difference says nothing about the change.",
        join_some(absent_causes, 3));
  } else {
    text += fmt::format(
        " The load was not alike: the same {} did only {:.0f}% of the sending. So the difference "
        "says little about any change.",
        who, 100 * similarity);
  }
  if (before.is_unknown || after.is_unknown) {
    text += " One of the watches could not see all congestion, so go by the rates.";
  }
  return text;
}

Table table_of_jobs(const HotspotReport& report, std::size_t most) {
  return table_of_ranking(report.jobs, true, most);
}
Table table_of_users(const HotspotReport& report, std::size_t most) {
  return table_of_ranking(report.users, false, most);
}

Table table_of(const WatchChange& change, std::size_t most) {
  Table table{{change.is_by_job ? "jobs" : "hosts", "before", "now", "change", "held up before",
               "held up now"}};
  for (std::size_t place = 0; const WatchChange::Row& row : change.rows) {
    // The greatest losses are at the end, and must not be cut off.
    ++place;
    if (place > most / 2 && place + (most / 2) <= change.rows.size()) continue;
    const auto& [before, after] = row;
    const std::string name = shortened(before.name, 40);
    table.rows.push_back(
        {Value::word(before.user.empty() ? name : fmt::format("{} ({})", name, before.user)),
         Value::word(fmt::format("{:.3g} Gb/s", before.gbps)),
         Value::word(fmt::format("{:.3g} Gb/s", after.gbps)),
         Value::word(speed_in_words(row.speed())),
         Value::word(fmt::format("{:.0f}%", 100 * before.held)),
         Value::word(fmt::format("{:.0f}%", 100 * after.held))});
  }
  return table;
}

}  // namespace ibccsweep
