#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "campaign/campaign.hpp"
#include "fabric/mad/cc_ports.hpp"
#include "fabric/mad/counters.hpp"
#include "workload/flows/report.hpp"

namespace ibccsweep {

enum class Status : std::uint8_t { ok, failed, timeout, not_applied, interrupted };

inline constexpr Choices<Status, 5> kStatuses{
    {"ok", "failed", "timeout", "not-applied", "interrupted"}};

/// In a trial's directory: the config that it ran under, without keys.
inline constexpr const char* kTrialConfig = "opensm.conf";
/// And the folder of the files that were rendered for it.
inline constexpr const char* kTrialFiles = "files";

/// A timed part of a trial.
struct Step {
  enum class Kind : std::uint8_t { apply, workload, check };

  Kind kind = Kind::workload;
  std::string name;
  Seconds start{0};  ///< since the trial's
  Seconds length{0};
};

inline constexpr Choices<Step::Kind, 3> kStepKinds{{"apply", "workload", "check"}};

struct Expectation {
  std::string expression;
  bool met = false;
};

/// One attempt at a slot.
struct Trial {
  std::uint64_t number = 0;  ///< from 1, in the order of running
  std::size_t run = 0;       ///< from 1: which `ibccsweep run` made it
  Slot slot;
  Values baseline_values;  ///< for a baseline, what the CC parameters read

  Status status = Status::ok;
  std::string reason;
  FabricKind fabric = FabricKind::model;
  bool verified = false;
  /// Whether every workload ran to a good end, so that only reading the output can have failed.
  bool completed = false;
  std::string started;
  std::vector<Step> steps;

  Values metrics;
  Values counters;  ///< those of the metrics that came from the fabric, and not from output
  std::vector<FlowRate> flows;
  std::optional<double> score;
  Strings violations;  ///< the constraints that it does not meet
  std::vector<Expectation> expectations;

  std::vector<Mismatch> mismatches;
  std::vector<PortActivity> hottest_ports;
  Strings notes;            ///< about the fabric
  Strings output_warnings;  ///< from parsers

  /// Leaves it with no metrics.
  void fail(Status how, std::string why);
  /// Whether it had its fair chance, so that a resumed run does not owe the slot another.
  [[nodiscard]] bool ran() const {
    return status != Status::not_applied && status != Status::interrupted;
  }
  /// Whether it is ok and met every expectation.
  [[nodiscard]] bool passed() const;
  /// Whether it counts against the run. One that was interrupted does not.
  [[nodiscard]] bool has_failed() const { return !passed() && status != Status::interrupted; }
  /// Whether the packet model ran out of simulated time before its flows were steady.
  [[nodiscard]] bool is_unsettled() const;
  /// Why it did not pass; empty if it did.
  [[nodiscard]] std::string complaint() const;
  [[nodiscard]] Seconds length() const;
  /// Below the results directory.
  [[nodiscard]] Path directory() const;

  /// A column, metric or parameter. `fixed` holds the parameters that are not axes.
  [[nodiscard]] std::optional<Value> find(const std::string& name, const Values& fixed) const;
};

}  // namespace ibccsweep
