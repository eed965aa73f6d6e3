#pragma once

#include <optional>
#include <vector>

#include "support/text.hpp"
#include "support/value.hpp"

namespace ibccsweep {

/// A cell without a value is an empty field in CSV, `null` in JSON and a dash on the terminal.
using Cell = std::optional<Value>;

struct Table {
  Strings columns;
  std::vector<std::vector<Cell>> rows;
};

std::string display(const Cell& cell, int digits = 6);

}  // namespace ibccsweep
