#include "cc/table.hpp"

#include <fmt/format.h>

#include <array>

#include "support/error.hpp"
#include "support/number.hpp"

namespace ibccsweep {
namespace {

/// Entry i has the multiplier trunc(7 i^2 / k^2 / d).
struct StudyTable {
  std::string_view name;
  double k;
  double d;
  unsigned shift;
};

constexpr auto kStudyTables = std::to_array<StudyTable>({
    {"mellanox-default", 95, 0.218, 0},
    {"mellanox-llnl", 95, 0.408, 0},
    {"simula-optimal", 106, 0.218, 3},
    {"simula-llnl", 106, 0.408, 3},
});

template <typename Multiplier>
CongestionTable full_table(unsigned shift, Multiplier multiplier) {
  CongestionTable table;
  for (unsigned i = 0; i < CongestionTable::kMaxEntries; ++i) {
    table.entries.push_back({shift, static_cast<unsigned>(multiplier(i))});
  }
  return table;
}

}  // namespace

TableEntry TableEntry::parse(std::string_view text) {
  constexpr std::string_view kOverflow = "OpenSM would let it overflow its bit field";
  const auto parts = split(text, ':');
  if (parts.size() != 2) {
    throw InputError("\"{}\" is not shift:multiplier, such as 0:12", printable(text));
  }
  return {
      static_cast<unsigned>(parse_integer("shift", parts[0], 0, kMaxShift, kOverflow)),
      static_cast<unsigned>(parse_integer("multiplier", parts[1], 0, kMaxMultiplier, kOverflow))};
}

std::string TableEntry::text() const { return fmt::format("{}:{}", shift, multiplier); }

CongestionTable CongestionTable::parse(std::string_view text) {
  CongestionTable table;
  for (const auto entry : words(text, ", \t\n")) table.entries.push_back(TableEntry::parse(entry));

  const std::size_t count = table.entries.size();
  if (count > kMaxEntries) {
    throw InputError("the CCT has {} entries; OpenSM would drop all after the first {}", count,
                     kMaxEntries);
  }
  if (count < 2) {
    throw InputError("the CCT has {}; it needs at least 2, or OpenSM sends zeros",
                     counted(count, "entry", "entries"));
  }
  if (const std::size_t length = table.text().size(); length > kMaxText) {
    throw InputError(
        "the CCT makes a cc_cct line of {} characters, which OpenSM would cut after 1022; use "
        "fewer entries, or a smaller shift and so smaller multipliers",
        length + (1022 - kMaxText));
  }
  return table;
}

std::string CongestionTable::text() const {
  std::string text;
  for (const TableEntry& entry : entries) {
    if (!text.empty()) text += ',';
    text += static_cast<char>('0' + entry.shift);
    text += ':';
    text += fmt::format_int(entry.multiplier).c_str();
  }
  return text;
}

std::optional<CongestionTable> preset_table(std::string_view name) {
  if (name == "none") return CongestionTable{};
  if (name == "linear") return full_table(0, [](unsigned i) { return i; });
  for (const StudyTable& study : kStudyTables) {
    if (name != study.name) continue;
    return full_table(study.shift,
                      [&](unsigned i) { return 7 * i * i / (study.k * study.k) / study.d; });
  }
  return std::nullopt;
}

Strings preset_table_names() {
  Strings names{"none", "linear"};
  for (const StudyTable& study : kStudyTables) names.emplace_back(study.name);
  return names;
}

std::optional<std::string> preset_name(const CongestionTable& table) {
  for (const std::string& name : preset_table_names()) {
    if (preset_table(name) == table) return name;
  }
  return std::nullopt;
}

}  // namespace ibccsweep
