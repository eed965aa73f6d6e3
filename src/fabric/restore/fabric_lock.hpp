#pragma once

#include <vector>

#include "fabric/mad/mad_port.hpp"

namespace ibccsweep {

/// Where locks and journals live: on this machine, and surviving a reboot. An emulated fabric has
/// its own, which goes when it does.
Path state_directory();

/// Whether we run inside `ibccsweep emulate`.
bool inside_emulator();

/// A real port, or inside `ibccsweep emulate` the emulated one, whatever the site calls its device.
Attachment local_attachment(const std::string& device, unsigned port);

/// The files that belong to one local port.
struct StateFiles {
  Path stem;

  StateFiles(const Path& directory, Guid port) : stem(directory / format_guid(port)) {}
  explicit StateFiles(Path any_of_them) : stem(std::move(any_of_them.replace_extension())) {}

  [[nodiscard]] Path lock() const { return stem.string() + ".lock"; }
  [[nodiscard]] Path journal() const { return stem.string() + ".journal"; }
  /// Names the site's command that is running. Release 1.0.0 chose the suffix.
  [[nodiscard]] Path running_command() const { return stem.string() + ".errand"; }
  [[nodiscard]] Path cleanup() const { return stem.string() + ".cleanup"; }
  [[nodiscard]] Path opensm() const { return stem.string() + ".opensm"; }

  /// Those in `directory` that have a journal.
  static std::vector<StateFiles> pending(const Path& directory);
};

/// The right to change the fabric behind one local port. The kernel holds it for as long as we, or
/// a guardian that inherited the descriptor, live.
class FabricLock {
 public:
  /// Waits for a guardian that is still restoring. Throws InputError, naming any other holder.
  FabricLock(const StateFiles& files, const std::string& purpose);

  [[nodiscard]] int descriptor() const { return file_.get(); }

  /// Who holds it now, if anyone.
  static std::optional<std::string> holder(const StateFiles& files);

 private:
  Descriptor file_;
};

}  // namespace ibccsweep
