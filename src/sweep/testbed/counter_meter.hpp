#pragma once

#include "results/index/trial.hpp"
#include "sweep/checks/port_roles.hpp"

namespace ibccsweep {

/// Turns the change in the fabric's counters over a trial into its `fabric_` metrics.
class CounterMeter {
 public:
  CounterMeter(const MadPort& port, const PortRoles& roles) : port_(port), roles_(roles) {}

  void start();
  /// Fills in the trial's counters and hottest ports. Returns the links within the test that went
  /// down meanwhile, even if they are up again.
  Strings stop(Trial& trial);
  /// What the last `stop` found.
  [[nodiscard]] const FabricCounters& changes() const { return changes_; }

 private:
  void count_events(Trial& trial) const;

  const MadPort& port_;
  const PortRoles& roles_;
  CounterReader reader_;
  FabricCounters before_;
  FabricCounters changes_;
  /// The ports whose PortXmitWait was saturated when the run first read it.
  std::optional<std::set<CableEnd>> saturated_from_start_;
};

}  // namespace ibccsweep
