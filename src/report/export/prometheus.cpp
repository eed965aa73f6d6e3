#include "report/export/exports.hpp"

namespace ibccsweep {
namespace {

std::string gauge(std::string_view name, std::string_view help) {
  return fmt::format("# HELP ibccsweep_cc_{0} {1}\n# TYPE ibccsweep_cc_{0} gauge\n", name, help);
}

std::string label_value(const std::string& text) {
  return replace_all(replace_all(printable(text), "\\", "\\\\"), "\"", "\\\"");
}

}  // namespace

std::string to_prometheus(const Inspection& found, WallTime now) {
  constexpr std::size_t kMostNamed = 20;
  std::string text = gauge(
      "ports", "Switches and adapter ports, by how their CC settings compare with the config.");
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
  text += gauge("drifted_ports", "Ports that do not hold the CC settings of the config.") +
          fmt::format("ibccsweep_cc_drifted_ports {}\n", drifted.size());
  text +=
      gauge("drifted_fields", "Fields that differ from the config, for the first 20 such ports.");
  for (std::size_t named = 0; const auto& [guid, port] : drifted) {
    if (named++ == kMostNamed) break;
    text += fmt::format("ibccsweep_cc_drifted_fields{{node=\"{}\",guid=\"{}\"}} {}\n",
                        label_value(port.first), format_guid(guid), port.second);
  }
  return text + gauge("inspected_timestamp_seconds", "When the ports were read.") +
         fmt::format("ibccsweep_cc_inspected_timestamp_seconds {}\n",
                     std::chrono::system_clock::to_time_t(now));
}

}  // namespace ibccsweep
