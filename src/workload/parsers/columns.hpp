#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "support/pattern.hpp"
#include "workload/parsers/output.hpp"

// What the readers of benchmark tables share.
namespace ibccsweep {

/// These factors convert MB/s and MiB/s to 10^9 bit/s.
inline constexpr double kFromMegabytes = 8e6 / 1e9;
inline constexpr double kFromMebibytes = 8.0 * (1 << 20) / 1e9;

/// Turns a title such as `RR Two-sided Lat` into a name such as `rr_two_sided_lat`.
std::string slug(std::string_view text);

/// `text` times `factor`, without the noise that the product leaves in the last digits. Nothing
/// unless that is a finite number, and not negative.
std::optional<Value> scaled(std::string_view text, double factor = 1);

struct Column {
  std::string name;
  double factor = 1;

  /// `megabyte` is the factor for what this benchmark calls MB.
  static Column from(std::string_view title, std::string_view unit, double megabyte);
  /// Whether its cells must be numbers.
  [[nodiscard]] bool is_measured() const;
};

/// Nothing if the cells do not fit the columns.
std::optional<Values> read_cells(std::span<const Column> columns,
                                 std::span<const std::string_view> cells);

/// Renames to `name` the first of the blank-separated `candidates` that the row has.
void promote(Values& row, const std::string& name, std::string_view candidates);

/// Whether a line starts with a whole number, as the rows of most tables do, or ends in padded
/// numbers, as does a row that has some other program's text before it.
bool looks_like_row(std::string_view line);

/// Fails the output for each line that `pattern` matches.
void flag_lines(const Lines& lines, const Pattern& pattern, BenchmarkOutput& output);

/// Fails the output if `text` holds a negative rate or time, and says whether it did.
bool flag_negative(std::string_view text, BenchmarkOutput& output);

/// Flags a line that should have been a row.
void flag_broken_row(std::string_view line, BenchmarkOutput& output);

}  // namespace ibccsweep
