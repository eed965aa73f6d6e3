#pragma once

#include <functional>
#include <optional>
#include <string>

#include "formats/side_file.hpp"

namespace ibccsweep {

/// An OpenSM that we can give another config. None of these calls waits for the fabric, and none
/// proves anything: only a read-back does. Each throws Error for a failure that it can see.
class SubnetManager {
 public:
  SubnetManager() = default;
  SubnetManager(const SubnetManager&) = delete;
  SubnetManager& operator=(const SubnetManager&) = delete;
  virtual ~SubnetManager() = default;

  /// Installs the base file with `changes` as OpenSM's config. It does so by a rename, because
  /// OpenSM rereads the file unasked whenever a link changes. Any file of the site's that is not
  /// among `files` is put back as the site had it.
  virtual void install(const Options& changes, const SideFiles& files) = 0;
  /// `meanwhile` is called often for as long as the old process may still be running.
  virtual void restart(const std::function<void()>& meanwhile) = 0;
  virtual void reload() = 0;

  /// To be called once it has swept after a restart, which may have rewritten the installed config.
  /// Throws Error if that has undone one of our changes.
  virtual void accept_rewrite() {}

  /// Throws Error if it is known to have died.
  virtual void check() const {}
  /// Throws Error if a file is no longer as we installed it.
  virtual void check_files() const {}
  /// The end of its log, if we have that, with keys redacted.
  [[nodiscard]] virtual std::string log_tail() const { return {}; }
  /// The routing engine that it ended up with, if we can tell.
  [[nodiscard]] virtual std::optional<std::string> routing_engine() const { return std::nullopt; }
};

}  // namespace ibccsweep
