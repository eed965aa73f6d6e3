#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/text.hpp"

namespace ibccsweep {

/// An injection delay of (packet time >> shift) * multiplier.
struct TableEntry {
  static constexpr unsigned kMaxShift = 3;
  static constexpr unsigned kMaxMultiplier = 16383;

  unsigned shift = 0;
  unsigned multiplier = 0;

  /// `shift:multiplier`
  static TableEntry parse(std::string_view text);
  static TableEntry decode(unsigned bits) { return {bits >> 14, bits & kMaxMultiplier}; }

  [[nodiscard]] unsigned encode() const { return shift << 14 | multiplier; }
  [[nodiscard]] std::string text() const;
  /// In packet times.
  [[nodiscard]] double delay() const { return multiplier / static_cast<double>(1U << shift); }

  bool operator==(const TableEntry&) const = default;
};

/// The congestion control table (CCT): how long a sender waits at each index. Empty means none.
struct CongestionTable {
  /// OpenSM sends no more than this.
  static constexpr std::size_t kMaxEntries = 128;
  /// What fits after `cc_cct ` in the 1,022 characters of a line that OpenSM reads.
  static constexpr std::size_t kMaxText = 1015;

  std::vector<TableEntry> entries;

  /// Entries separated by commas or blanks. Refuses a table that OpenSM would mangle.
  static CongestionTable parse(std::string_view text);

  [[nodiscard]] std::string text() const;

  bool operator==(const CongestionTable&) const = default;
};

/// `none`, `linear`, or one of the four tables of LLNL's study.
std::optional<CongestionTable> preset_table(std::string_view name);
Strings preset_table_names();
/// The name of the preset that `table` equals.
std::optional<std::string> preset_name(const CongestionTable& table);

/// The tables of a campaign, by the name that is the value of `cct`.
using TableSet = std::map<std::string, CongestionTable, std::less<>>;

}  // namespace ibccsweep
