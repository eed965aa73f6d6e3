#pragma once

#include <array>
#include <cstddef>
#include <string_view>

#include "support/error.hpp"
#include "support/text.hpp"

namespace ibccsweep {

/// The words for an enumeration, in the enumeration's order.
template <typename Enum, std::size_t N>
struct Choices {
  std::array<std::string_view, N> names;

  constexpr std::string_view operator[](Enum value) const {
    return names.at(static_cast<std::size_t>(value));
  }

  [[nodiscard]] Strings all() const { return {names.begin(), names.end()}; }

  /// `what` names the setting in the error. Letter case does not matter.
  [[nodiscard]] Enum parse(std::string_view what, std::string_view word) const {
    const std::string wanted = lower(trim(word));
    for (std::size_t i = 0; i < N; ++i) {
      if (lower(names.at(i)) == wanted) return static_cast<Enum>(i);
    }
    throw InputError("{} \"{}\" is not one of {}{}", what, word, join(names, ", "),
                     did_you_mean(wanted, all()));
  }
};

}  // namespace ibccsweep
