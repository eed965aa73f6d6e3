#pragma once

#include "support/files.hpp"
#include "support/text.hpp"

namespace ibccsweep {

/// The files in an emulator's private directory.
struct EmulatorFiles {
  Path directory;

  [[nodiscard]] Path topology() const { return directory / "fabric.topo"; }
  /// This copy of the topology keeps the link rates of the user's dump, which ibsim may not know.
  [[nodiscard]] Path topology_for_model() const { return directory / "model.topo"; }
  [[nodiscard]] Path console() const { return directory / "console"; }
  [[nodiscard]] Path log() const { return directory / "ibsim.log"; }
  /// Stands in for the machine's state directory, which holds the fabric's lock and journal.
  [[nodiscard]] Path state() const { return directory / "state"; }
  [[nodiscard]] Path opensm() const { return directory / "opensm"; }
};

/// The process behind an Emulator. Once told that the files are written, it runs ibsim and the
/// relay until its channel closes, then ends every process on the fabric and removes the directory.
/// Being a process of its own, in its own session, it does that even if its parent was killed.
/// `refusing` holds port GUIDs.
void serve_emulator(const EmulatorFiles& files, const std::string& socket_name,
                    const Strings& refusing);

}  // namespace ibccsweep
