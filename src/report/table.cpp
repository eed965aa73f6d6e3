#include "report/table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace ibccsweep {

std::string padded(const std::string& text, std::size_t width, bool to_right) {
  const std::string blanks(width - display_width(text), ' ');
  return to_right ? blanks + text : text + blanks;
}

std::string to_text(const Table& table) {
  std::vector<Strings> lines{table.columns};
  std::vector<bool> numeric(table.columns.size());
  for (const auto& row : table.rows) {
    Strings& line = lines.emplace_back();
    for (const Cell& cell : row) {
      if (cell && cell->number) numeric[line.size()] = true;
      line.push_back(display(cell));
    }
  }
  std::vector<std::size_t> widths(table.columns.size());
  for (const Strings& line : lines) {
    for (std::size_t i = 0; i < line.size(); ++i) {
      widths[i] = std::max(widths[i], display_width(line[i]));
    }
  }

  std::string text;
  for (const Strings& line : lines) {
    for (std::size_t i = 0; i < line.size(); ++i) {
      text += padded(line[i], widths[i], numeric[i]) + "  ";
    }
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

std::string to_text(const std::vector<std::pair<std::string, std::string>>& pairs) {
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
    // A spreadsheet would take it for a formula, even in quotes.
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

}  // namespace ibccsweep
