#include "report/export/exports.hpp"
#include "report/hotspot_wording.hpp"

namespace ibccsweep {
namespace {

constexpr std::size_t kMostNamed = 20;

std::string gauge(std::string_view name, std::string_view help) {
  return fmt::format("# HELP ibccsweep_{0} {1}\n# TYPE ibccsweep_{0} gauge\n", name, help);
}

std::string label_value(const std::string& text) {
  return replace_all(replace_all(printable(text), "\\", "\\\\"), "\"", "\\\"");
}

std::string hotspot_gauge(std::string_view name, std::string_view help, double value) {
  return gauge(fmt::format("hotspots_{}", name), help) +
         fmt::format("ibccsweep_hotspots_{} {}\n", name, format_number(value));
}

std::string root_gauges(const HotspotReport& report) {
  std::string text =
      gauge("hotspots_root_seconds", "The length of the episodes that a port was a root of.");
  std::map<PortRef, double> seconds;
  for (const std::size_t place : report.worst_first()) {
    const Episode& episode = report.episodes[place];
    for (const Episode::Root& root : episode.main_roots()) {
      if (seconds.size() < kMostNamed || seconds.contains(root.port)) {
        seconds[root.port] += (episode.end - episode.start).count();
      }
    }
  }
  for (const auto& [port, length] : seconds) {
    text += fmt::format(
        "ibccsweep_hotspots_root_seconds{{node=\"{}\",port=\"{}\",peer=\"{}\"}} {:.3f}\n",
        label_value(report.names[port.node]), port.port,
        label_value(report.names[report.peer(port).node]), length);
  }
  return text;
}

/// Prometheus gives the label `job` a meaning of its own.
std::string job_gauges(const HotspotReport& report, bool is_of_causes) {
  const char* const name =
      is_of_causes ? "hotspots_job_caused_seconds" : "hotspots_job_suffered_seconds";
  std::string text =
      gauge(name, is_of_causes ? "How long a job held up the adapters of others, summed over those."
                               : "How long others held up a job, summed over its adapters.");
  for (std::size_t named = 0; const auto& [job, waiting] : report.jobs) {
    if (!(is_of_causes ? waiting.is_cause() : waiting.is_victim()) || named++ >= kMostNamed / 2) {
      continue;
    }
    text += fmt::format("ibccsweep_{}{{job_id=\"{}\",user=\"{}\",job_name=\"{}\"}} {:.3f}\n", name,
                        label_value(job.id), label_value(job.user), label_value(job.name),
                        is_of_causes ? waiting.caused : waiting.suffered);
  }
  return text;
}

}  // namespace

std::string to_prometheus(const HotspotReport& report) {
  std::string text =
      gauge("hotspots_state", "It is 1 for the state of the fabric, and 0 for the others.");
  for (const std::string_view state : HotspotReport::kStates.names) {
    text += fmt::format("ibccsweep_hotspots_state{{state=\"{}\"}} {:d}\n", state,
                        HotspotReport::kStates[report.state()] == state);
  }
  return text +
         hotspot_gauge("watched_seconds", "The length of the watch.", report.length.count()) +
         hotspot_gauge("congested_seconds", "The part of the watch that had a hotspot.",
                       report.congested_time.count()) +
         hotspot_gauge("episodes", "The episodes of congestion in the watch.",
                       static_cast<double>(report.episodes.size() + report.dropped_episodes)) +
         hotspot_gauge("slowed_ports", "The adapter ports that CC slowed.",
                       static_cast<double>(report.slowed.size())) +
         root_gauges(report) + job_gauges(report, true) + job_gauges(report, false) +
         hotspot_gauge(
             "timestamp_seconds", "When the watch ended.",
             std::round(Seconds(report.began.time_since_epoch() + report.length).count()));
}

std::string to_prometheus(const Inspection& found, WallTime now) {
  std::string text = gauge(
      "cc_ports", "Switches and adapter ports, by how their CC settings compare with the config.");
  for (const bool is_switch : {true, false}) {
    for (const std::string_view state : Inspection::kStates.names) {
      std::size_t count = 0;
      for (const auto& group : found.groups) {
        if (group.is_switch != is_switch || Inspection::kStates[group.state] != state) continue;
        count += group.ports.size();
      }
      text += fmt::format("ibccsweep_cc_ports{{kind=\"{}\",state=\"{}\"}} {}\n",
                          is_switch ? "switch" : "adapter", state, count);
    }
  }

  std::map<Guid, std::pair<std::string, std::size_t>> drifted;
  for (const Inspection::Drift& drift : found.drift) {
    ++drifted.try_emplace(drift.guid, drift.node, 0).first->second.second;
  }
  text += gauge("cc_drifted_ports", "Ports that do not hold the CC settings of the config.") +
          fmt::format("ibccsweep_cc_drifted_ports {}\n", drifted.size());
  text += gauge("cc_drifted_fields",
                "Fields that differ from the config, for the first 20 such ports.");
  for (std::size_t named = 0; const auto& [guid, port] : drifted) {
    if (named++ == kMostNamed) break;
    text += fmt::format("ibccsweep_cc_drifted_fields{{node=\"{}\",guid=\"{}\"}} {}\n",
                        label_value(port.first), format_guid(guid), port.second);
  }
  return text + gauge("cc_inspected_timestamp_seconds", "When the ports were read.") +
         fmt::format("ibccsweep_cc_inspected_timestamp_seconds {}\n",
                     std::chrono::system_clock::to_time_t(now));
}

}  // namespace ibccsweep
