#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <string_view>

#include "support/error.hpp"
#include "support/text.hpp"

namespace ibccsweep {

/// Returns the index of `word` in `names`, in any case. An InputError calls the setting `what`.
std::size_t parse_choice(std::string_view what, std::string_view word,
                         std::span<const std::string_view> names);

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
    return static_cast<Enum>(parse_choice(what, word, names));
  }
};

}  // namespace ibccsweep
