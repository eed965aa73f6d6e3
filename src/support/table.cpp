#include "support/table.hpp"

#include <cmath>

#include "support/number.hpp"

namespace ibccsweep {

std::string display(const Cell& cell, int digits) {
  if (!cell) return "-";
  const double number = cell->number.value_or(0);
  if (number == std::floor(number) || std::ssize(cell->text) <= digits + 2) {
    return printable(cell->text);
  }
  return std::abs(number) >= std::pow(10, digits - 1) ? fmt::format("{:.0f}", number)
                                                      : fmt::format("{:.{}g}", number, digits);
}

}  // namespace ibccsweep
