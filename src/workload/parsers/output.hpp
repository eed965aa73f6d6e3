#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/choices.hpp"
#include "support/sql/expression.hpp"
#include "support/value.hpp"

namespace ibccsweep {

/// The values are in order from best to worst.
enum class Completion : std::uint8_t { ok, incomplete, failed };

inline constexpr Choices<Completion, 3> kCompletions{{"ok", "incomplete", "failed"}};

/// What a benchmark printed. Rates are in 10^9 bit/s and end in `gbps`; times are in microseconds
/// and end in `us`.
struct BenchmarkOutput {
  Completion status = Completion::ok;
  Strings problems;  ///< why the status is not ok
  Strings warnings;
  Values metrics;  ///< none unless the status is ok
  std::vector<Values> rows;
  std::vector<Values> ports;  ///< the packet model's hottest
  bool simulated = false;

  void flag(Completion severity, std::string problem);
  void warn(std::string warning);
};

enum class Megabyte : std::uint8_t { binary, decimal };

inline constexpr Choices<Megabyte, 2> kMegabytes{{"binary", "decimal"}};

struct ParserOptions {
  static constexpr std::size_t kMostWarmup = 1'000'000;

  /// The metrics come from the last row for which this holds, not from the last of all.
  std::optional<Expression> row;
  /// For `lst`: the samples to leave out. By default one, unless there is only one.
  std::optional<std::size_t> warmup;
  /// For `lst`, whose "MB/s" has meant both 2^20 and 10^6 bytes a second.
  std::optional<Megabyte> megabyte;

  /// Columns differ between benchmarks, so any name passes here, and is checked against the rows.
  void set_row(const std::string& expression);
};

/// Lines without their launcher's tags, libraries' messages, colours or blanks around them.
using Lines = std::vector<std::string_view>;

struct BenchmarkFormat {
  std::string_view name;
  /// Fills in the rows and the status, and the metrics if no single row is the result.
  void (*read)(const Lines& lines, const ParserOptions& options, BenchmarkOutput& output);
  bool result_is_a_row = true;
  /// Whether a run in which every figure is 0 counts as starved flows, rather than as a failure.
  bool zero_is_a_result = false;

  /// Throws InputError for an option that this format has no use for.
  void check(const ParserOptions& options) const;
  /// Accepts any bytes. Bad output is reported in the status, and never by an exception.
  [[nodiscard]] BenchmarkOutput parse(std::string_view text,
                                      const ParserOptions& options = {}) const;
};

/// Throws InputError.
const BenchmarkFormat& find_format(std::string_view name);
Strings format_names();

}  // namespace ibccsweep
