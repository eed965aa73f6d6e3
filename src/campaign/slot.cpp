#include "campaign/slot.hpp"

namespace ibccsweep {

std::string Slot::key() const {
  const auto letter = static_cast<char>('a' + static_cast<int>(role));
  if (!baseline) return fmt::format("{}{} {}", letter, repeat, point.value_or(0));
  std::string text = fmt::format("{}{} {}", letter, repeat, kBaselines[*baseline]);
  for (const auto& [name, value] : axes) text += '\0' + value.text;
  return text;
}

std::string Slot::label() const {
  return (baseline ? fmt::format("baseline {}", kBaselines[*baseline])
                   : fmt::format("point {}", point.value_or(0))) +
         (repeat > 1 ? fmt::format(", repeat {}", repeat) : "") +
         (role != Role::regular ? fmt::format(" ({})", kRoles[role]) : "");
}

std::string Slot::full_label() const {
  std::string text = label();
  for (const auto& [name, value] : axes) text += fmt::format(" {}={}", name, printable(value.text));
  return text;
}

std::string baseline_key(const Space& space, const Values& axes, Baseline kind) {
  return Slot{.baseline = kind, .axes = space.other_axes(axes)}.key();
}

}  // namespace ibccsweep
