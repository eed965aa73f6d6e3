#pragma once

#include "model/assumptions.hpp"
#include "workload/flows/plan.hpp"

namespace ibccsweep {

/// A figure that a recommendation must not make worse.
struct Measure {
  std::string name;
  std::string description;
  std::string metric;           ///< without the name of its scenario, such as `victim_gbps`
  std::optional<double> ideal;  ///< what the hosts' own links would allow
  bool is_target = false;       ///< Targets are what a remedy is to improve. The rest only guard.
  bool makes_room = false;  ///< whether the model has shown that it only gives way to freed traffic
};

/// A job is judged by its time, and flows that never rest by their rate.
inline std::string judged_metric(const FlowGroup& group) {
  if (!group.shape.has_bulk()) return group.name + "_latency_us";
  return group.name + (group.shape.is_timed() ? "_time_us" : "_gbps");
}

/// Traffic to try settings under, and the figures by which they are judged there.
struct Scenario {
  enum class Origin : std::uint8_t { built_in, traffic_file, attack };

  std::string name;
  std::vector<FlowGroup> flows;
  Assumptions model;
  std::vector<Measure> measures;
  /// How its devices differ from the fabric's, as by a smaller buffer. Only the model can run
  /// those.
  std::string assumption;
  Strings storage_groups;  ///< These move to the SL of storage, if it has one of its own.
  Origin origin = Origin::built_in;
  /// Whether it is about the first moments of its traffic, so that it must never run for longer.
  bool is_brief = false;
  unsigned repeat = 1;  ///< Each has other random pauses and marks.
  double packets = 0;   ///< an estimate of how many one simulation sends

  [[nodiscard]] bool has_target() const {
    return std::ranges::any_of(measures, &Measure::is_target);
  }
  [[nodiscard]] std::string metric_of(const Measure& measure) const {
    return name + '_' + measure.metric;
  }
  /// `text`, and then the assumption if there is one.
  [[nodiscard]] std::string qualified(const std::string& text) const {
    return assumption.empty() ? text : fmt::format("{}, with {}", text, assumption);
  }
};

}  // namespace ibccsweep
