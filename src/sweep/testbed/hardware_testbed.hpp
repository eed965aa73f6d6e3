#pragma once

#include "sweep/testbed/counter_meter.hpp"
#include "sweep/testbed/subnet_testbed.hpp"

namespace ibccsweep {

/// A subnet that outlives the run, and so has a journal, and whose ports count real traffic. A
/// rehearsal within `emulate` takes these same steps.
class HardwareTestbed : public SubnetTestbed {
 public:
  HardwareTestbed(const Campaign& campaign, Attachment attachment, StateFiles files);
  ~HardwareTestbed() override;

  [[nodiscard]] std::string announcement() const override;

  /// Also checks the paths of the flows, and sends each of them for a moment.
  void prepare(const Launcher& launcher, JobRegistry& jobs) override;

  [[nodiscard]] FabricKind kind() const override;
  [[nodiscard]] Facts facts() const override;
  [[nodiscard]] Values current_values() const override;
  [[nodiscard]] Seconds time_to_restore() const override;

  /// Also notes in the `current` baseline if the ports disagree.
  void apply(const Setup& wanted, Trial& trial) override;
  void watch() override;
  [[nodiscard]] PortBytes bytes_sent() const override;

 protected:
  [[nodiscard]] CcConfig current_cc() const override;
  void save_journal() const override { journal().save(files().journal()); }
  void check_paths(const Setup& setup, const Trial& trial) const override;
  Strings read_counters(Trial& trial) override { return meter_.stop(trial); }

 private:
  CounterMeter meter_;
};

}  // namespace ibccsweep
