#include "report/table.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace ibccsweep {
namespace {

constexpr std::size_t kGap = 2;

/// One column of a table, as text.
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

/// Returns a column without its heading. Text that is wider than `widest` is cut.
Strip cells_of(const Table& table, std::size_t column, int digits, std::size_t widest) {
  Strip strip{table.columns[column]};
  for (const auto& row : table.rows) {
    strip.numeric = strip.numeric || (row[column] && row[column]->number);
    strip.cells.push_back(shortened(display(row[column], digits), widest));
    strip.width = std::max(strip.width, display_width(strip.cells.back()));
  }
  return strip;
}

Strip narrow_strip(const Table& table, std::size_t column, std::size_t widest) {
  Strip strip = cells_of(table, column, 4, widest);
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

std::string padded(const std::string& text, std::size_t width, bool to_right) {
  const std::string blanks(width - display_width(text), ' ');
  return to_right ? blanks + text : text + blanks;
}

std::string to_text(const Table& table) {
  std::vector<Strip> strips;
  for (std::size_t column = 0; column < table.columns.size(); ++column) {
    Strip& strip = strips.emplace_back(cells_of(table, column, 6, std::string::npos));
    strip.heading = {strip.name};
    strip.width = std::max(strip.width, display_width(strip.name));
  }
  return laid_out(strips, std::string::npos);
}

std::string to_text(const Pairs& pairs) {
  std::size_t width = 0;
  for (const auto& [name, value] : pairs) width = std::max(width, display_width(name));
  std::string text;
  for (const auto& [name, value] : pairs) {
    text += fmt::format("  {}  {}\n", padded(name, width, false), printable(value));
  }
  return text;
}

std::string csv_line(const Strings& fields) {
  Strings quoted;
  for (std::string field : fields) {
    // A spreadsheet would take such a field for a formula, even in quotes.
    if (field.find_first_of("=+-@\t\r") == 0 && !to_number(field)) field.insert(0, "'");
    const bool plain = field.find_first_of(",;\t\"\r\n") == std::string::npos;
    quoted.push_back(plain ? field : '"' + replace_all(field, "\"", "\"\"") + '"');
  }
  return join(quoted, ",") + '\n';
}

std::string to_csv(const Table& table) {
  std::string text = csv_line(table.columns);
  for (const auto& row : table.rows) {
    Strings fields;
    for (const Cell& cell : row) fields.push_back(cell ? cell->text : "");
    text += csv_line(fields);
  }
  return text;
}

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
    strips.push_back(narrow_strip(table, column, std::max<std::size_t>(width / 4, 12)));
  }
  Strings hidden;
  for (auto name = spare.begin(); name != spare.end() && width_of(strips) > width; ++name) {
    if (std::erase_if(strips, [&](const Strip& strip) { return strip.name == *name; }) > 0) {
      hidden.insert(hidden.begin(), *name);
    }
  }
  if (const std::size_t used = width_of(strips);
      used < width && strips.back().name == table.columns.back()) {
    strips.back() =
        narrow_strip(table, table.columns.size() - 1, strips.back().width + width - used);
  }
  return laid_out(strips, width) +
         (hidden.empty() ? "" : wrapped("No room for " + join(hidden, ", ") + '.', width));
}

}  // namespace ibccsweep
