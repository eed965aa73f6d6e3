#pragma once

#include <optional>
#include <string>

#include "fabric/mad/mad_port.hpp"
#include "support/process/helper.hpp"
#include "topology/topology.hpp"

namespace ibccsweep {

/// Within `ibccsweep emulate`, a dump of its fabric.
std::optional<Path> emulated_topology();

/// A private fabric with no subnet manager: ibsim, and a CC agent on every port. Nothing that is
/// attached to it outlives the object.
class Emulator {
 public:
  /// The nodes in `refusing` answer CC MADs with "unsupported". Throws InputError unless a program
  /// started with `attachment()` has been seen to reach this fabric and no other.
  explicit Emulator(const Topology& topology, const Strings& refusing = {});
  Emulator(const Emulator&) = delete;
  Emulator& operator=(const Emulator&) = delete;
  ~Emulator();

  /// Attaches a program to the first adapter.
  [[nodiscard]] const Attachment& attachment() const { return attachment_; }

  /// Throws InputError if the loader would ignore LD_PRELOAD for `program`.
  static void check_redirectable(const Path& program);

 private:
  Path directory_;
  Attachment attachment_;
  std::optional<Helper> service_;
};

}  // namespace ibccsweep
