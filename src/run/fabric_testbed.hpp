#pragma once

#include <optional>

#include "process/ledger.hpp"
#include "restore/journal.hpp"
#include "run/claim.hpp"
#include "run/manager_driver.hpp"
#include "run/meter.hpp"
#include "run/read_back.hpp"
#include "run/testbed.hpp"
#include "run/verifier.hpp"

namespace ibccsweep {

/// A real or emulated subnet with a real OpenSM.
class FabricTestbed : public Testbed {
 public:
  /// Only looks. Throws InputError if the site is not fit for a run.
  FabricTestbed(const Campaign& campaign, const Claim& claim);
  ~FabricTestbed() override;

  /// What a run will change, for the user to agree to.
  [[nodiscard]] std::string announcement() const;
  /// Starts a managed OpenSM, takes the snapshot and tries the flows. It changes no CC setting, and
  /// nothing of the site's. Throws InputError if the fabric is not fit for the campaign.
  void prepare(const Launcher& launcher, Ledger& ledger);

  /// Writes the journal, and begins to change the fabric. From here on, whoever holds the claim
  /// must call `restore`, after this object has gone.
  void open(const Path& results, Ledger& ledger);

  [[nodiscard]] FabricKind kind() const override;
  [[nodiscard]] Facts facts() const override;
  [[nodiscard]] EnvironmentChanges attachment() const override {
    return claim_.attachment().environment;
  }
  [[nodiscard]] FabricMap map() const override;
  [[nodiscard]] Values current_values() const override;
  [[nodiscard]] Seconds time_to_restore() const override;
  [[nodiscard]] std::string manager_log() const override;

  void apply(const Setup& wanted, Trial& trial) override;
  void watch() override;
  [[nodiscard]] SimulatedFlows simulate(const Slot& slot) override;
  void confirm(Trial& trial) override;
  [[nodiscard]] PortBytes bytes_sent() const override;

 private:
  [[nodiscard]] bool is_hardware() const { return site_.fabric.kind == FabricKind::hardware; }
  [[nodiscard]] bool is_managed() const { return site_.subnet_manager.control == Control::managed; }
  [[nodiscard]] bool is_direct() const { return site_.subnet_manager.apply == ApplyMethod::direct; }

  [[nodiscard]] Routes routes() const;
  void start_journal(const Path& results, const Ledger& ledger);
  void save_journal() const;
  void prove_restart();
  void align_ports_with_manager();
  /// Walks the subnet again. Returns what Roster::update does.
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
  const Claim& claim_;
  MadPort port_;
  Roster roster_;
  Meter meter_;
  Journal journal_;  ///< holds the snapshot; saved only for hardware
  std::optional<ReadBack> read_back_;
  std::optional<Verifier> verifier_;
  std::optional<Simulator> simulator_;
  Topology emulated_;  ///< the simulator's, node for node, but with the GUIDs that ibsim gave

  std::optional<ManagerDriver> driver_;  ///< nothing if the site's OpenSM is left alone

  /// OpenSM sends only what differs from its memory of each port. When that memory may be wrong, or
  /// it may have given up on a port, only a restart helps.
  bool distrust_manager_ = false;
  Deadline throttling_ends_;
};

}  // namespace ibccsweep
