#pragma once

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <string>
#include <string_view>
#include <vector>

// Text helpers. None depends on the locale.
namespace ibccsweep {

using Strings = std::vector<std::string>;

std::string_view trim(std::string_view text);
std::string lower(std::string_view text);
std::string replace_all(std::string_view text, std::string_view from, std::string_view to);

/// Keeps empty pieces, so the result is never empty.
std::vector<std::string_view> split(std::string_view text, char separator);
/// The non-empty runs between any of `separators`.
std::vector<std::string_view> words(std::string_view text, std::string_view separators = " \t\n");
/// The last line that is more than blanks or a rule of dashes, shortened to fit in a message.
std::string last_line(std::string_view text);

/// Spells out control characters and bytes that are not UTF-8, so that foreign text can neither
/// drive a terminal nor break an XML file.
std::string printable(std::string_view text);

/// Quotes `text`, if it needs that, so that the user can paste it into a shell as one word.
std::string shell_word(std::string_view text);

/// UTF-8 text of at most `width` code points, with dots where it was cut.
std::string shortened(std::string text, std::size_t width);
/// Breaks `text` between words into lines of at most `width`, each with its newline.
std::string wrapped(std::string_view text, std::size_t width);

/// The same, with two blanks before each line.
std::string indented(std::string_view text, std::size_t width);

/// Counts the code points in UTF-8 text.
std::size_t display_width(std::string_view text);

/// `2,808`
std::string grouped(std::uint64_t number);
/// `1 point`, `2,808 points`
std::string counted(std::uint64_t count, std::string_view one, std::string_view many = {});

/// `; did you mean "x"?` if one of `known` is close to `word`, else nothing.
std::string did_you_mean(std::string_view word, const Strings& known);

template <typename Range>
std::string join(const Range& parts, std::string_view separator) {
  std::string text;
  std::string_view between;
  for (const auto& part : parts) {
    text.append(between).append(part);
    between = separator;
  }
  return text;
}

/// The first `most` items, and how many more there are.
std::string join_some(const Strings& items, std::size_t most, std::string_view separator = ", ");

template <typename Range, typename Item>
bool contains(const Range& range, const Item& item) {
  return std::find(std::begin(range), std::end(range), item) != std::end(range);
}

}  // namespace ibccsweep
