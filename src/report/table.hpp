#pragma once

#include <optional>
#include <string>
#include <vector>

#include "support/text.hpp"
#include "support/value.hpp"

namespace ibccsweep {

/// Nothing is an empty field in CSV, `null` in JSON and a dash on the terminal.
using Cell = std::optional<Value>;

struct Table {
  Strings columns;
  std::vector<std::vector<Cell>> rows;
};

/// Aligned for reading: numbers to the right, and rounded to six digits.
std::string to_text(const Table& table);

/// One line of RFC 4180, ending in LF.
std::string csv_line(const Strings& fields);
std::string to_csv(const Table& table);

/// An array of objects.
std::string to_json(const Table& table);

/// `name  value` lines with the values aligned, each indented by two blanks.
std::string to_text(const std::vector<std::pair<std::string, std::string>>& pairs);

/// A cell as a table shows it.
std::string display(const Cell& cell);

}  // namespace ibccsweep
