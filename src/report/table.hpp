#pragma once

#include <optional>
#include <string>
#include <vector>

#include "support/table.hpp"
#include "support/text.hpp"
#include "support/value.hpp"

namespace ibccsweep {

/// Aligned for reading: numbers to the right, and rounded to six digits.
std::string to_text(const Table& table);

/// One line of RFC 4180, ending in LF. Text that starts like a formula gets an apostrophe before
/// it.
std::string csv_line(const Strings& fields);
std::string to_csv(const Table& table);

/// An array of objects.
std::string to_json(const Table& table);

/// `name  value` lines with the values aligned, each indented by two blanks.
std::string to_text(const std::vector<std::pair<std::string, std::string>>& pairs);

/// With blanks up to `width`, which must be no less than its own.
std::string padded(const std::string& text, std::size_t width, bool to_right);

}  // namespace ibccsweep
