#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "campaign/campaign.hpp"
#include "fabric/mad/cc_ports.hpp"
#include "fabric/mad/counters.hpp"
#include "results/index/metric_values.hpp"
#include "workload/flows/report.hpp"

namespace ibccsweep {

enum class Status : std::uint8_t { ok, failed, timeout, not_applied, interrupted };

inline constexpr Choices<Status, 5> kStatuses{
    {"ok", "failed", "timeout", "not-applied", "interrupted"}};

/// This file in a trial's directory holds the config that the trial ran under, without keys.
inline constexpr const char* kTrialConfig = "opensm.conf";
/// This folder in a trial's directory holds the files that were rendered for the trial.
inline constexpr const char* kTrialFiles = "files";

/// A timed part of a trial.
struct Step {
  enum class Kind : std::uint8_t { apply, workload, check };

  Kind kind = Kind::workload;
  std::string name;
  Seconds start{0};  ///< This counts from the start of the trial.
  Seconds length{0};
};

inline constexpr Choices<Step::Kind, 3> kStepKinds{{"apply", "workload", "check"}};

struct Expectation {
  std::string expression;
  bool met = false;
};

/// One attempt at a slot. A new field must also be added to the list in trial_fields.hpp.
struct Trial {
  std::uint64_t number = 0;  ///< Trials are numbered from 1, in the order in which they ran.
  std::size_t run = 0;       ///< This is the number, from 1, of the run that made the trial.
  Slot slot;
  Values baseline_values;  ///< A baseline records here what the CC parameters were on the ports.

  Status status = Status::ok;
  std::string reason;
  FabricKind fabric = FabricKind::model;
  bool verified = false;
  /// Whether every workload ran to a good end, so that only reading the output can have failed.
  bool completed = false;
  std::string started;
  std::vector<Step> steps;

  MetricValues metrics;
  Values counters;  ///< These are the metrics that came from the fabric and not from output.
  std::vector<FlowRate> flows;
  std::optional<double> score;
  Strings violations;  ///< These are the constraints that the trial does not meet.
  std::vector<Expectation> expectations;

  std::vector<Mismatch> mismatches;
  std::vector<PortActivity> hottest_ports;
  Strings notes;            ///< These are remarks about the fabric.
  Strings output_warnings;  ///< These come from the parsers of the workloads' output.
  /// The packet model ran out of simulated time before the flows of these workloads were steady.
  Strings unsettled;

  /// Sets the status and its reason, and drops the metrics and all that was computed from them.
  void fail(Status how, std::string why);
  /// Whether the trial ran under its settings. If not, a resumed run tries the slot again.
  [[nodiscard]] bool ran() const {
    return status != Status::not_applied && status != Status::interrupted;
  }
  /// Whether it is ok and met every expectation.
  [[nodiscard]] bool passed() const;
  /// Whether it counts against the run. One that was interrupted does not.
  [[nodiscard]] bool has_failed() const { return !passed() && status != Status::interrupted; }
  [[nodiscard]] bool is_unsettled() const { return !unsettled.empty(); }
  /// Returns the output's warnings, and one more for each unsettled workload.
  [[nodiscard]] Strings warnings() const;
  /// Says why the trial did not pass. The text is empty if it passed.
  [[nodiscard]] std::string complaint() const;
  [[nodiscard]] Seconds length() const;
  /// The path is relative to the results directory.
  [[nodiscard]] Path directory() const;

  /// Looks up a column, metric or parameter. `fixed` holds the parameters that are not axes.
  [[nodiscard]] std::optional<Value> find(const std::string& name, const Values& fixed) const;
};

}  // namespace ibccsweep
