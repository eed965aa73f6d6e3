#pragma once

#include "cc/space.hpp"
#include "support/choices.hpp"

namespace ibccsweep {

enum class Baseline : std::uint8_t { cc_off, current };

inline constexpr Choices<Baseline, 2> kBaselines{{"cc-off", "current"}};

/// Why a trial is run. A control is a baseline in between, to show drift.
enum class Role : std::uint8_t { regular, control, confirmation };

inline constexpr Choices<Role, 3> kRoles{{"regular", "control", "confirmation"}};

/// A trial that a campaign calls for.
struct Slot {
  std::optional<std::uint64_t> point;
  std::optional<Baseline> baseline;
  unsigned repeat = 1;
  Values axes;  ///< for a baseline, only the axes that are not CC parameters
  Role role = Role::regular;

  /// The same for every attempt at this slot, and for no other slot.
  [[nodiscard]] std::string key() const;
  /// `point 4, repeat 2`, `baseline cc-off`
  [[nodiscard]] std::string label() const;
  /// The same, and then `name=value` for each axis.
  [[nodiscard]] std::string full_label() const;
};

/// Returns a key that is equal for all points that are compared with the same baseline.
std::string baseline_key(const Space& space, const Values& axes, Baseline kind);

}  // namespace ibccsweep
