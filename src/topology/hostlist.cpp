#include "topology/hostlist.hpp"

#include "support/error.hpp"
#include "support/number.hpp"

namespace ibccsweep {
namespace {

constexpr std::size_t kLongestName = 255;

void check_count(std::size_t count) {
  if (count > kMaxHosts) throw InputError("a hostlist takes at most {} hosts", grouped(kMaxHosts));
}

/// Expands the text between two brackets. Each number is padded to the width of its range's first.
Strings expand_ranges(std::string_view ranges) {
  Strings numbers;
  for (const auto range : split(ranges, ',')) {
    const auto ends = split(range, '-');
    const auto first = to_unsigned(trim(ends.front()));
    const auto last = to_unsigned(trim(ends.back()));
    if (ends.size() > 2 || !first || !last || *first > *last || range.size() > kLongestName) {
      throw InputError("[{}] in a hostlist is not a rising range such as [01-32,40]",
                       printable(ranges));
    }
    for (std::uint64_t step = 0; step <= *last - *first; ++step) {
      numbers.push_back(fmt::format("{:0{}}", *first + step, trim(ends.front()).size()));
      check_count(numbers.size());
    }
  }
  return numbers;
}

void append_each(Strings& names, const Strings& suffixes) {
  check_count(names.size() * suffixes.size());
  Strings longer;
  for (const std::string& name : names) {
    if (name.size() > kLongestName) throw InputError("a host's name is over 255 characters long");
    for (const std::string& suffix : suffixes) longer.push_back(name + suffix);
  }
  names = std::move(longer);
}

}  // namespace

Strings expand_hostlist(std::string_view text) {
  constexpr std::string_view kSeparators = ", \t\n";
  const std::string shown = printable(text.substr(0, kLongestName));
  Strings hosts;
  Strings names{""};
  for (bool more = true; more;) {
    const std::size_t special = text.find_first_of("[], \t\n");
    append_each(names, {std::string(text.substr(0, special))});
    more = special != std::string_view::npos;
    if (!more || contains(kSeparators, text[special])) {
      if (names.front().starts_with('-')) throw InputError("a host's name cannot start with -");
      if (!names.front().empty()) hosts.insert(hosts.end(), names.begin(), names.end());
      check_count(hosts.size());
      names = {""};
      text.remove_prefix(special + 1);
      continue;
    }
    const std::size_t close = text.find(']', special);
    if (close == std::string_view::npos || close == special) {
      throw InputError("the brackets in the hostlist \"{}\" do not match", shown);
    }
    append_each(names, expand_ranges(text.substr(special + 1, close - special - 1)));
    text.remove_prefix(close + 1);
  }
  return hosts;
}

}  // namespace ibccsweep
