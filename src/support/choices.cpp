#include "support/choices.hpp"

namespace ibccsweep {

std::size_t parse_choice(std::string_view what, std::string_view word,
                         std::span<const std::string_view> names) {
  const std::string wanted = lower(trim(word));
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (lower(names[i]) == wanted) return i;
  }
  throw InputError("{} \"{}\" is not one of {}{}", what, word, join(names, ", "),
                   did_you_mean(wanted, {names.begin(), names.end()}));
}

}  // namespace ibccsweep
