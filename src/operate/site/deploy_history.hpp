#pragma once

#include "fabric/mad/subnet.hpp"
#include "fabric/restore/journal.hpp"
#include "support/table.hpp"

// The deploys from this host. The state directory has a folder for each local port, with a journal
// for each deploy that is in force, and a log for people that holds no key. Release 1.1.0 named its
// folders after the config instead, so a record counts in whichever folder it lies.
namespace ibccsweep {

/// A deploy that is in force, as the journal that undoes it. The journal has `files`.
struct DeployRecord {
  Path file;
  Journal journal;

  /// Whether it was made on this subnet, even if through another port or adapter.
  [[nodiscard]] bool is_of(const Subnet& subnet) const;
  [[nodiscard]] bool has_changed(const Path& config) const;
};

/// Returns the deploys on all subnets, the oldest first. A damaged record in another port's folder
/// is left out with a warning; any other damaged record is an InputError.
std::vector<DeployRecord> deploys_in_force(Guid own_port);

/// The folder for the deploys through one local port.
class DeployHistory {
 public:
  DeployHistory(Guid port, const Path& site_file, Path live_config);

  /// Enters a deploy before its first change, so that it is listed however it ends. Returns its id.
  [[nodiscard]] std::uint64_t note_deploy(const Path& config, const std::string& results,
                                          const std::string& numbers,
                                          const std::string& difference) const;
  void note_rollback(const Journal& undone, const std::string& difference) const;

  /// Whether another port's rollback has changed our config since the deploy with this id.
  [[nodiscard]] bool has_other_rollback_since(std::uint64_t id) const;

  /// Makes a deploy final, in one rename: its `journal` is no longer a pending restore. Returns the
  /// record's file.
  [[nodiscard]] Path commit(const Path& journal) const;

  /// For the messages of a guardian. The folder is created here.
  [[nodiscard]] Path guardian_log() const;

 private:
  Guid port_;
  Path site_file_;
  Path live_config_;
  Path directory_;
};

/// What was done through that port or by that site file; with no port, all that was done.
Table history_of_deploys(std::optional<Guid> port, const Path& site_file);

}  // namespace ibccsweep
