#pragma once

#include <optional>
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

/// A cell as a table shows it.
std::string display(const Cell& cell, int digits = 6);

}  // namespace ibccsweep
