#include "topology/hostlist.hpp"

#include <map>
#include <set>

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

std::string to_hostlist(const Strings& hosts) {
  constexpr std::size_t kMostDigits = 9;
  // By the text before and after the last number. Each number is there with its count of digits.
  std::map<std::pair<std::string, std::string>, std::set<std::pair<std::size_t, std::uint64_t>>>
      families;
  std::set<std::string> lists;
  for (const std::string& host : hosts) {
    const std::size_t end = host.find_last_of("0123456789") + 1;
    const std::size_t start = end == 0 ? 0 : host.find_last_not_of("0123456789", end - 1) + 1;
    if (end == 0 || end - start > kMostDigits || host.starts_with("0x")) {
      lists.insert(host);
    } else {
      families[{host.substr(0, start), host.substr(end)}].emplace(
          end - start, to_unsigned(host.substr(start, end - start)).value_or(0));
    }
  }
  for (const auto& [affixes, numbers] : families) {
    Strings ranges;
    for (auto next = numbers.begin(); next != numbers.end();) {
      const auto [width, first] = *next;
      std::uint64_t last = first;
      for (++next; next != numbers.end() && next->second == last + 1 &&
                   next->first == fmt::formatted_size("{:0{}}", last + 1, width);
           ++next) {
        ++last;
      }
      ranges.push_back(last == first ? fmt::format("{:0{}}", first, width)
                                     : fmt::format("{0:0{2}}-{1:0{2}}", first, last, width));
    }
    const std::string middle = numbers.size() == 1 ? ranges[0] : '[' + join(ranges, ",") + ']';
    lists.insert(affixes.first + middle + affixes.second);
  }
  return join(lists, ",");
}

}  // namespace ibccsweep
