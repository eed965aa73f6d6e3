#include "report/terminal/fit.hpp"

#include <algorithm>

namespace ibccsweep {
namespace {

constexpr std::size_t kGap = 2;

struct Strip {
  std::string name;
  Strings heading;  ///< its lines
  Strings cells;
  std::size_t width = 0;
  bool numeric = false;
};

/// Breaks a name after underscores. `width` grows to fit the longest piece.
Strings folded(const std::string& name, std::size_t& width) {
  Strings pieces;
  for (const auto piece : split(name, '_')) pieces.push_back(std::string(piece) + '_');
  pieces.back().pop_back();
  for (const std::string& piece : pieces) width = std::max(width, piece.size());
  Strings lines{""};
  for (const std::string& piece : pieces) {
    if (lines.back().size() + piece.size() > width) lines.emplace_back();
    lines.back() += piece;
  }
  return lines;
}

Strip strip_of(const Table& table, std::size_t column, std::size_t widest) {
  Strip strip{table.columns[column]};
  for (const auto& row : table.rows) {
    strip.numeric = strip.numeric || (row[column] && row[column]->number);
    strip.cells.push_back(shortened(display(row[column], 4), widest));
    strip.width = std::max(strip.width, display_width(strip.cells.back()));
  }
  strip.heading = folded(strip.name, strip.width);
  return strip;
}

std::size_t width_of(const std::vector<Strip>& strips) {
  std::size_t width = 0;
  for (const Strip& strip : strips) width += strip.width + kGap;
  return width - std::min(width, kGap);
}

std::string laid_out(const std::vector<Strip>& strips, std::size_t width) {
  std::size_t headings = 0;
  for (const Strip& strip : strips) headings = std::max(headings, strip.heading.size());
  std::string text;
  for (std::size_t row = 0; row < headings + strips.front().cells.size(); ++row) {
    std::string line;
    for (const Strip& strip : strips) {
      const std::size_t top = headings - strip.heading.size();
      std::string cell;
      if (row >= top) {
        cell = row < headings ? strip.heading[row - top] : strip.cells[row - headings];
      }
      line += padded(cell, strip.width, strip.numeric) + std::string(kGap, ' ');
    }
    line.erase(line.find_last_not_of(' ') + 1);
    text += shortened(std::move(line), width) + '\n';
  }
  return text;
}

}  // namespace

std::string fitted(const Table& table, std::size_t width, const Strings& fillers,
                   const Strings& spare) {
  std::string whole = to_text(table);
  if (std::ranges::all_of(split(whole, '\n'),
                          [&](std::string_view line) { return display_width(line) <= width; })) {
    return whole;
  }
  std::vector<Strip> strips;
  for (std::size_t column = 0; column < table.columns.size(); ++column) {
    if (contains(fillers, table.columns[column])) continue;
    strips.push_back(strip_of(table, column, std::max<std::size_t>(width / 4, 12)));
  }
  Strings hidden;
  for (auto name = spare.begin(); name != spare.end() && width_of(strips) > width; ++name) {
    if (std::erase_if(strips, [&](const Strip& strip) { return strip.name == *name; }) > 0) {
      hidden.insert(hidden.begin(), *name);
    }
  }
  if (const std::size_t used = width_of(strips);
      used < width && strips.back().name == table.columns.back()) {
    strips.back() = strip_of(table, table.columns.size() - 1, strips.back().width + width - used);
  }
  return laid_out(strips, width) +
         (hidden.empty() ? "" : wrapped("No room for " + join(hidden, ", ") + '.', width));
}

}  // namespace ibccsweep
