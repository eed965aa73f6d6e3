#include "formats/config_difference.hpp"

#include "formats/options.hpp"

namespace ibccsweep {

std::string changed_options(const ConfigFile& before, const ConfigFile& after) {
  std::string text;
  std::size_t zeros = 0;
  const auto add = [&](char sign, const Option& option) {
    if (!is_secret_option(option.key)) {
      text +=
          shortened(printable(fmt::format("{}{} {}", sign, option.key, option.value)), 100) + '\n';
    }
  };
  const auto is_zero_of_a_level = [&](const Option& option) {
    return option.value == "0" && contains(option.key, ' ');
  };
  for (const Option& option : after.options()) {
    const auto old = before.value_of(option.key);
    if (old == option.value) continue;
    if (old) add('-', {option.key, *old});
    if (!old && is_zero_of_a_level(option)) {
      ++zeros;
    } else {
      add('+', option);
    }
  }
  for (const Option& option : before.options()) {
    if (after.find(option.key)) continue;
    if (is_zero_of_a_level(option)) {
      ++zeros;
    } else {
      add('-', option);
    }
  }
  return zeros == 0
             ? text
             : text + fmt::format(" and {} of zeros for single SLs\n", counted(zeros, "line"));
}

}  // namespace ibccsweep
