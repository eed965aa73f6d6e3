#include "support/diff.hpp"

#include <algorithm>
#include <tuple>

#include "support/text.hpp"

namespace ibccsweep {

std::string changed_lines(std::string_view before, std::string_view after) {
  const auto lines_of = [](std::string_view text) {
    auto lines = words(text, "\r\n");
    for (auto& line : lines) line = trim(line);
    std::erase(lines, "");
    return lines;
  };
  const auto removed = lines_of(before);
  const auto added = lines_of(after);

  const auto shown = [](std::string_view line) {
    Strings parts;
    for (const std::string_view part : split(line, '\t')) parts.push_back(printable(part));
    return join(parts, "\t") + '\n';
  };
  // At each difference, the two go on from the nearest pair of lines that agree again.
  constexpr std::size_t kFarthest = 200;
  std::string text;
  for (std::size_t i = 0, j = 0; i < removed.size() || j < added.size();) {
    std::size_t next_i = std::min(i + kFarthest, removed.size());
    std::size_t next_j = std::min(j + kFarthest, added.size());
    for (std::size_t a = i; a < std::min(i + kFarthest, removed.size()); ++a) {
      for (std::size_t b = j; b < added.size() && a + b < next_i + next_j; ++b) {
        if (removed[a] == added[b]) std::tie(next_i, next_j) = std::pair(a, b);
      }
    }
    for (; i < next_i; ++i) text += '-' + shown(removed[i]);
    for (; j < next_j; ++j) text += '+' + shown(added[j]);
    for (; i < removed.size() && j < added.size() && removed[i] == added[j]; ++j) ++i;
  }
  return text;
}

}  // namespace ibccsweep
