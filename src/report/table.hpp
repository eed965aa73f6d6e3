#pragma once

#include <string>
#include <vector>

#include "support/table.hpp"
#include "support/text.hpp"

namespace ibccsweep {

/// Aligned for reading: numbers to the right, and rounded to six digits.
std::string to_text(const Table& table);

/// Lays out a table within `width` characters. A table that is too wide loses the columns in
/// `fillers`, some digits and the ends of long texts, and its headings are folded. If that is not
/// enough, the columns in `spare` go one by one, and a line below the table names them.
std::string fitted(const Table& table, std::size_t width, const Strings& fillers,
                   const Strings& spare);

/// One line of RFC 4180, ending in LF. Text that starts like a formula gets an apostrophe before
/// it.
std::string csv_line(const Strings& fields);
std::string to_csv(const Table& table);

/// Returns an array with an object for each row.
std::string to_json(const Table& table);

using Pairs = std::vector<std::pair<std::string, std::string>>;

/// `name  value` lines with the values aligned, each indented by two blanks.
std::string to_text(const Pairs& pairs);

/// Fills `text` with blanks up to `width`, which must be at least the width of the text.
std::string padded(const std::string& text, std::size_t width, bool to_right);

}  // namespace ibccsweep
