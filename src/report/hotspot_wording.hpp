#pragma once

#include "report/table.hpp"
#include "results/hotspots/hotspot_report.hpp"

// What the terminal, the JSON, the page and the log say of a watch.
namespace ibccsweep {

/// States the conclusion in a few sentences.
std::string verdict_of(const HotspotReport& report);
std::string verdict_of(const WatchChange& change);

/// Returns `s1 port 36`, or an adapter's name alone.
std::string port_name(const Topology& topology, const Strings& names, PortRef port);
/// Returns `15.9 Gb/s`, or words that say that the rate is unknown.
std::string rate_of(const PortSample& sample);
/// Returns `waits 40% of the time`, or words that say that it is slowed or may be waiting.
std::string waiting_of(const PortSample& sample);
/// Returns `job 4711 (alice, cfd)`.
std::string job_label(const JobName& job);
/// Returns `cause`, `victim` or `undecided`.
const char* role_of(const Episode::Waiting& waiting);

/// Such as `on the links to oss[1-8]`, or `at s1 port 36`.
std::string describe_place(const Topology& topology, const Strings& names, const Episode& episode);
/// A sentence on the jobs that caused an episode. It is empty if no job took part.
std::string describe_causes(const Episode& episode);
/// Returns `2026-03-01 14:02:11 UTC` for a time since the watch began.
std::string time_of_day(const HotspotReport& report, Seconds time);
/// Returns the same for the start of an episode, and how long it lasted.
std::string describe_time(const HotspotReport& report, const Episode& episode);
/// A sentence each on an episode's roots, its causes, its victims, and the hosts that were held up.
Strings describe_episode(const HotspotReport& report, const Episode& episode);
/// Sentences on what CC did, on slow links and on the readings, and then the report's own notes.
Strings closing_notes(const HotspotReport& report);

/// These tables have at most `most` rows.
Table table_of_jobs(const HotspotReport& report, std::size_t most);
Table table_of_users(const HotspotReport& report, std::size_t most);
Table table_of(const WatchChange& change, std::size_t most);
/// Explains the figures in the first two.
inline constexpr const char* kWaitingLegend =
    "The figures are seconds of being held up, summed over adapters: what a job caused to others, "
    "what it caused to itself, and what it suffered.";

}  // namespace ibccsweep
