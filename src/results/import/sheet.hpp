#pragma once

#include <optional>
#include <span>

#include "support/choices.hpp"
#include "support/source_file.hpp"

namespace ibccsweep {

enum class DecimalMark : std::uint8_t { point, comma };
inline constexpr Choices<DecimalMark, 2> kDecimalMarks{{"point", "comma"}};

/// A table as spreadsheets save it: split by commas, semicolons or tabs, perhaps below titles.
class Sheet {
 public:
  struct Row {
    Strings cells;  ///< trimmed, and one for each heading
    Location where;
  };

  /// The headings are in the first row that has `key`. Without `mark`, the numbers must tell which
  /// is their decimal mark. Throws InputError.
  Sheet(const Source& source, const std::string& key, std::optional<DecimalMark> mark);

  /// Returns the headings as names: `Victim (Gb/s)` becomes `victim_gbps`.
  [[nodiscard]] const Strings& headings() const { return headings_; }
  [[nodiscard]] const std::vector<Row>& rows() const { return rows_; }
  /// Whether any of its cells is a number.
  [[nodiscard]] bool is_numeric(std::size_t column) const;
  /// Nothing for an empty cell, or for one such as `n/a`. Throws InputError for other text, and for
  /// a number that has two readings.
  [[nodiscard]] std::optional<double> number(const Row& row, std::size_t column) const;

 private:
  void take_rows(std::span<Row> rows);
  void find_mark();

  Strings headings_;
  std::vector<Row> rows_;
  char separator_ = ',';
  std::optional<DecimalMark> mark_;
};

}  // namespace ibccsweep
