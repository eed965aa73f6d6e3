#pragma once

#include <memory>
#include <optional>

#include "opensm/subnet_manager.hpp"
#include "run/testbed.hpp"

namespace ibccsweep {

/// Takes an OpenSM from one trial's setup to the next, by reload where that is enough.
class ManagerDriver {
 public:
  ManagerDriver(std::unique_ptr<SubnetManager> manager, const Site::SubnetManager& site,
                const MadPort& port)
      : manager_(std::move(manager)), site_(site), port_(port) {}

  [[nodiscard]] const SubnetManager& manager() const { return *manager_; }
  [[nodiscard]] Seconds slowest_restart() const { return slowest_restart_; }

  /// Returns whether it restarted OpenSM, after which the subnet may look different. A reload is
  /// only set off: the read-back tells when it is done.
  bool change_to(const Setup& setup, bool must_restart);
  /// Returns once the new OpenSM is master and has swept. Throws Error.
  void restart();
  /// No read-back shows other options than those of CC, or a rendered file. So where a trial has
  /// any, this throws Error if someone has changed the files.
  void check_files() const;

 private:
  std::unique_ptr<SubnetManager> manager_;
  const Site::SubnetManager& site_;
  const MadPort& port_;
  std::optional<Setup> installed_;  ///< nothing while it runs on the base file
  Seconds slowest_restart_{0};
};

}  // namespace ibccsweep
