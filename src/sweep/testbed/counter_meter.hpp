#pragma once

#include "results/index/trial.hpp"
#include "sweep/checks/port_roles.hpp"

namespace ibccsweep {

/// Turns the change in the fabric's counters over a trial into its `fabric_` metrics.
class CounterMeter {
 public:
  CounterMeter(const Campaign& campaign, const MadPort& port, const PortRoles& roles)
      : campaign_(campaign), port_(port), roles_(roles) {}

  void start();
  /// Fills in the trial's counters and hottest ports. Returns the links within the test that went
  /// down meanwhile, even if they are up again.
  Strings stop(Trial& trial);
  /// What the last `stop` found.
  [[nodiscard]] const FabricCounters& changes() const { return changes_; }

 private:
  /// These two return whether CC has acted, if they can tell.
  std::optional<bool> count_events(Trial& trial) const;
  std::optional<bool> count_marks(Trial& trial);
  std::optional<MarkCounters> try_reading_marks();

  const Campaign& campaign_;
  const MadPort& port_;
  const PortRoles& roles_;
  CounterReader reader_;
  FabricCounters before_;
  FabricCounters changes_;
  std::optional<MarkCounters> marks_before_;
  bool can_read_marks_ = campaign_.mechanism->has_mark_counters() && !campaign_.simulates();
  /// The ports whose PortXmitWait was saturated when the run first read it.
  std::optional<std::set<CableEnd>> saturated_from_start_;
};

}  // namespace ibccsweep
