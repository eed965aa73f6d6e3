#pragma once

#include <optional>

#include "campaign/site.hpp"
#include "emulator/emulator.hpp"
#include "restore/fabric_lock.hpp"

namespace ibccsweep {

/// A fabric that is ours alone: a locked port with no restore pending, or an emulator of our own.
class Claim {
 public:
  /// Finishes any restore that an earlier run left pending. `purpose` names us to other runs.
  Claim(const Site& site, const std::string& purpose);

  [[nodiscard]] const Attachment& attachment() const { return attachment_; }
  [[nodiscard]] const StateFiles& files() const { return files_; }
  /// Null for an emulator of our own, which needs no restore.
  [[nodiscard]] const FabricLock* lock() const { return lock_.get(); }

 private:
  std::unique_ptr<Emulator> emulator_;
  Attachment attachment_;
  StateFiles files_;
  std::unique_ptr<FabricLock> lock_;
};

}  // namespace ibccsweep
