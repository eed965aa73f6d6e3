#pragma once

#include <memory>
#include <optional>

#include "fabric/mad/mad_port.hpp"
#include "fabric/opensm/site_commands.hpp"
#include "sweep/testbed/testbed.hpp"

namespace ibccsweep {

/// Takes an OpenSM from one trial's setup to the next, by reload where that is enough.
///
/// A site's reload command is not trusted until it has been seen to work: it may signal the wrong
/// process, or end OpenSM. Nor is it known whether NVIDIA's OpenSM reads its policy again. If a
/// reload does not work, the rest of the run uses restarts.
class ManagerDriver {
 public:
  /// What makes OpenSM act on the files that have been installed.
  enum class Trigger : std::uint8_t { none, reload, unproven_reload, restart };

  ManagerDriver(std::unique_ptr<SubnetManager> manager, const Site::SubnetManager& site,
                const MadPort& port, const Dialect& dialect);

  [[nodiscard]] const SubnetManager& manager() const { return *manager_; }
  [[nodiscard]] Seconds slowest_restart() const { return slowest_restart_; }

  /// Writes the config and its side files. The caller must then do what this returns.
  [[nodiscard]] Trigger install(const Setup& setup, bool must_restart);
  /// Does not wait: the read-back tells when OpenSM is done.
  void reload();
  /// Returns once the new OpenSM is master and has swept. Throws Error.
  void restart();

  /// Watches OpenSM for a moment after a reload, and throws Error if it ends.
  void check_survival() const;
  void trust_reload() { reload_verdict_ = ReloadVerdict::works; }
  /// `reason` is what showed that it does not work.
  void give_up_reload(std::string_view reason);

  /// Throws Error if someone has changed the installed files. The check is skipped if the trial
  /// sets only CC options and those were read back, since the read-back then shows any change.
  void check_files(bool cc_was_read_back) const;

 private:
  enum class ReloadVerdict : std::uint8_t { open, works, fails };

  std::unique_ptr<SubnetManager> manager_;
  const Site::SubnetManager& site_;
  const MadPort& port_;
  std::optional<Setup> installed_;  ///< nothing while it runs on the base file
  Seconds slowest_restart_{0};
  ReloadVerdict reload_verdict_;
  bool reloaded_since_restart_ = false;
};

}  // namespace ibccsweep
