#pragma once

#include "fabric/restore/fabric_lock.hpp"
#include "fabric/restore/journal.hpp"
#include "sweep/testbed/manager_driver.hpp"
#include "sweep/testbed/read_back.hpp"
#include "sweep/testbed/testbed.hpp"
#include "sweep/testbed/verifier.hpp"

namespace ibccsweep {

/// A subnet with a real OpenSM, whose ports are read back. As it stands, this is the emulated
/// fabric; HardwareTestbed adds what real devices need. subnet_trial.cpp has the steps of a trial.
class SubnetTestbed : public Testbed {
 public:
  /// Changes nothing. Throws InputError if the site is not fit for a run.
  SubnetTestbed(const Campaign& campaign, Attachment attachment, StateFiles files);

  /// Starts a managed OpenSM, and takes the snapshot.
  void prepare(const Launcher& launcher, JobRegistry& jobs) override;
  void open(const Path& results, JobRegistry& jobs) override;

  [[nodiscard]] FabricKind kind() const override { return FabricKind::emulated; }
  [[nodiscard]] Facts facts() const override;
  [[nodiscard]] EnvironmentChanges attachment() const override { return attachment_.environment; }
  [[nodiscard]] FabricMap map() const override;
  [[nodiscard]] std::string manager_log() const override;

  void apply(const Setup& wanted, Trial& trial) override;
  [[nodiscard]] SimulatedFlows simulate(const Slot& slot, const std::string& foreground) override;
  void confirm(Trial& trial) override;

 protected:
  /// The CC of the `current` baseline. The emulator's ports start blank, so it is the base file's.
  [[nodiscard]] virtual CcConfig current_cc() const { return base_cc(); }
  virtual void save_journal() const {}

  /// Checks the flows' paths once the ports hold a trial's settings. Throws Error.
  virtual void check_paths(const Setup& /*setup*/, const Trial& /*trial*/) const {}

  /// Reads the counters after a trial's traffic. Returns the links that the counters show to have
  /// gone down meanwhile.
  virtual Strings read_counters(Trial& /*trial*/) { return {}; }

  [[nodiscard]] const MadPort& port() const { return port_; }
  [[nodiscard]] const PortRoles& roles() const { return roles_; }
  [[nodiscard]] const Journal& journal() const { return journal_; }
  [[nodiscard]] const StateFiles& files() const { return files_; }

  /// Nothing if the site's OpenSM is left alone.
  [[nodiscard]] const std::optional<ManagerDriver>& driver() const { return driver_; }

 private:
  [[nodiscard]] const Mechanism& mechanism() const { return *campaign().mechanism; }
  [[nodiscard]] bool is_managed() const { return site_.subnet_manager.control == Control::managed; }
  [[nodiscard]] bool is_direct() const { return site_.subnet_manager.apply == ApplyMethod::direct; }
  [[nodiscard]] Routes routes() const;

  void start_journal(const Path& results, const JobRegistry& jobs);
  void prove_restart();
  void align_ports_with_manager();

  /// Walks the subnet again. Returns what PortRoles::update does.
  Strings survey();
  void note_deviations(const Setup& setup, Trial& trial) const;
  void send_directly(bool distrust, Trial& trial);
  void send_through_manager(const Setup& setup, bool distrust, Trial& trial);
  void prove_reload(Trial& trial);
  void restart_manager();
  void await_settings(bool by_mads, Seconds patience, Trial& trial);
  [[noreturn]] void give_up_waiting(const ReadBack::Result& last, bool by_mads);
  void check_master() const;
  void check_unchanged(Trial& trial, Identity identity);

  const Site& site_;
  Attachment attachment_;
  StateFiles files_;
  MadPort port_;
  PortRoles roles_;
  Journal journal_;  ///< holds the snapshot
  std::optional<ReadBack> read_back_;
  std::optional<Verifier> verifier_;
  std::optional<Simulator> simulator_;
  Topology emulated_;  ///< the simulator's, node for node, but with the GUIDs that ibsim gave

  std::optional<ManagerDriver> driver_;

  /// OpenSM sends only what differs from its memory of each port. When that memory may be wrong, or
  /// it may have given up on a port, only a restart helps.
  bool distrust_manager_ = false;
  Deadline throttling_ends_;
};

}  // namespace ibccsweep
