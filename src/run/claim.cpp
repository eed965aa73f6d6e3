#include "run/claim.hpp"

#include "restore/restore.hpp"
#include "support/log.hpp"

namespace ibccsweep {

Claim::Claim(const Site& site, const std::string& purpose)
    : emulator_(site.fabric.kind == FabricKind::emulated
                    ? std::make_unique<Emulator>(*site.fabric.topology)
                    : nullptr),
      attachment_(emulator_ ? emulator_->attachment()
                            : local_attachment(site.fabric.device, site.fabric.port)),
      files_(emulator_ ? attachment_.directory : state_directory(),
             MadPort(attachment_).local().guid) {
  if (emulator_) return;
  lock_ = std::make_unique<FabricLock>(files_, purpose);
  if (exists(files_.journal())) {
    log::warning("an earlier run has left the fabric changed; putting it back first");
  }
  restore(files_);
}

}  // namespace ibccsweep
