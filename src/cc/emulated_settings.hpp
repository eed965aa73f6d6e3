#pragma once

#include <functional>
#include <optional>

#include "formats/mad.hpp"

namespace ibccsweep {

/// What one port of the emulator holds and answers for one mechanism. Keys, silence and the other
/// faults that all mechanisms share are the emulator's own business.
class EmulatedSettings {
 public:
  /// Reads the argument of a console command. `what` names it in the InputError.
  using Argument = std::function<unsigned(std::string_view what, unsigned most)>;

  EmulatedSettings() = default;
  EmulatedSettings(const EmulatedSettings&) = delete;
  EmulatedSettings& operator=(const EmulatedSettings&) = delete;
  virtual ~EmulatedSettings() = default;

  /// The answer to a Get or Set; nothing if the attribute is none that this port has.
  virtual std::optional<Mad> answer(const Mad& request) = 0;
  /// Forgets its settings, as a device does when it restarts.
  virtual void reset() = 0;
  /// Carries out a command of the emulator's console. False if it is not one of this mechanism's.
  virtual bool obey(std::string_view /*verb*/, const Argument& /*argument*/) { return false; }
};

}  // namespace ibccsweep
