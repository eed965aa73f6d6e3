#include "support/text.hpp"

#include <boost/locale/utf.hpp>
#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <span>

#include "support/choices.hpp"

namespace ibccsweep {
namespace {

/// Returns the first character's length, or 0 for a control character or invalid UTF-8 or XML.
std::size_t harmless_length(std::string_view text) {
  if (text[0] >= ' ' && text[0] <= '~') return 1;
  const auto* end = text.begin();
  const auto code = boost::locale::utf::utf_traits<char>::decode(end, text.end());
  const bool harmless = code >= 0xa0 && code <= 0x10ffff && code != 0xfffe && code != 0xffff;
  return harmless ? end - text.begin() : 0;
}

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const std::size_t substituted = diagonal + (letter == b[j - 1] ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({substituted, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

std::string_view trim(std::string_view text) {
  constexpr std::string_view kBlanks = " \t\r\n";
  const std::size_t first = text.find_first_not_of(kBlanks);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(kBlanks) - first + 1);
}

std::string lower(std::string_view text) {
  std::string result(text);
  for (char& c : result) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return result;
}

std::string replace_all(std::string_view text, std::string_view from, std::string_view to) {
  std::string result;
  for (auto at = text.find(from); at != std::string_view::npos; at = text.find(from)) {
    result.append(text.substr(0, at)).append(to);
    text.remove_prefix(at + from.size());
  }
  return result.append(text);
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> pieces;
  for (auto at = text.find(separator); at != std::string_view::npos; at = text.find(separator)) {
    pieces.push_back(text.substr(0, at));
    text.remove_prefix(at + 1);
  }
  pieces.push_back(text);
  return pieces;
}

std::vector<std::string_view> words(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> found;
  for (auto start = text.find_first_not_of(separators); start != std::string_view::npos;) {
    const std::size_t end = text.find_first_of(separators, start);
    found.push_back(text.substr(start, end - start));
    start = text.find_first_not_of(separators, end);
  }
  return found;
}

std::string last_line(std::string_view text) {
  constexpr std::size_t kLongest = 200;
  const std::size_t last = text.find_last_not_of(" \t\r\n-=*");
  if (last == std::string_view::npos) return {};
  text.remove_prefix(text.rfind('\n', last) + 1);
  return printable(trim(text.substr(0, text.find('\n'))).substr(0, kLongest));
}

std::string shell_word(std::string_view text) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || contains(std::string_view("/._-+:,@%"), c);
  };
  if (!text.empty() && std::ranges::all_of(text, is_plain)) return std::string(text);
  return '\'' + replace_all(text, "'", R"('\'')") + '\'';
}

std::string printable(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const std::size_t length = harmless_length(text);
    if (length > 0) {
      result += text.substr(0, length);
    } else if (text[0] == '\t' || text[0] == '\n') {
      result += text[0] == '\t' ? " " : "\\n";
    } else {
      result += fmt::format("\\x{:02x}", static_cast<unsigned char>(text[0]));
    }
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return result;
}

std::string shortened(std::string text, std::size_t width) {
  if (display_width(text) <= width) return text;
  std::size_t end = 0;
  for (std::size_t kept = 0; kept + 3 < width; ++kept) {
    ++end;
    while ((text[end] & 0xc0) == 0x80) ++end;
  }
  return text.substr(0, end) + std::string(std::min<std::size_t>(width, 3), '.');
}

std::string wrapped(std::string_view text, std::size_t width) {
  Strings lines{""};
  for (const auto word : words(text)) {
    if (!lines.back().empty() && display_width(lines.back()) + 1 + display_width(word) > width) {
      lines.emplace_back();
    }
    lines.back() += (lines.back().empty() ? "" : " ") + shortened(std::string(word), width);
  }
  return join(lines, "\n") + '\n';
}

std::string indented(std::string_view text, std::size_t width) {
  return "  " + join(words(wrapped(text, width - 2), "\n"), "\n  ") + '\n';
}

std::size_t display_width(std::string_view text) {
  return std::ranges::count_if(text, [](char c) { return (c & 0xc0) != 0x80; });
}

std::string grouped(std::uint64_t number) {
  if (number < 1000) return std::to_string(number);
  return fmt::format("{},{:03}", grouped(number / 1000), number % 1000);
}

std::string counted(std::uint64_t count, std::string_view one, std::string_view many) {
  if (count == 1) return fmt::format("1 {}", one);
  return many.empty() ? fmt::format("{} {}s", grouped(count), one)
                      : fmt::format("{} {}", grouped(count), many);
}

std::string did_you_mean(std::string_view word, const Strings& known) {
  std::size_t closest = std::min<std::size_t>(4, (word.size() / 3) + 2);
  std::string hint;
  for (const std::string& candidate : known) {
    if (const std::size_t distance = edit_distance(word, candidate); distance < closest) {
      closest = distance;
      hint = fmt::format("; did you mean \"{}\"?", candidate);
    }
  }
  return hint;
}

std::string join_some(const Strings& items, std::size_t most, std::string_view separator) {
  if (items.size() <= most) return join(items, separator);
  return fmt::format("{}{}and {} more", join(std::span(items).first(most), separator), separator,
                     grouped(items.size() - most));
}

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
