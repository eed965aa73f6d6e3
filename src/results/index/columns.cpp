#include "results/index/columns.hpp"

namespace ibccsweep {
namespace {

using Export = TrialColumn::Export;

Cell count_cell(std::uint64_t number) { return Value::of(static_cast<double>(number)); }

Cell word_cell(std::string_view text) { return Value::word(std::string(text)); }

constexpr auto kTrialColumns = std::to_array<TrialColumn>({
    {"trial", "INTEGER PRIMARY KEY", Export::before,
     [](const Trial& t) { return count_cell(t.number); }},
    {"run", "INTEGER", Export::never, [](const Trial& t) { return count_cell(t.run); }},
    {"point", "INTEGER", Export::before,
     [](const Trial& t) { return t.slot.point ? count_cell(*t.slot.point) : Cell(); }},
    {"baseline", "TEXT", Export::before,
     [](const Trial& t) {
       return t.slot.baseline ? word_cell(kBaselines[*t.slot.baseline]) : Cell();
     }},
    {"repeat", "INTEGER", Export::before, [](const Trial& t) { return count_cell(t.slot.repeat); }},
    {"status", "TEXT", Export::before,
     [](const Trial& t) { return word_cell(kStatuses[t.status]); }},
    {"fabric", "TEXT", Export::before,
     [](const Trial& t) { return word_cell(kFabricKinds[t.fabric]); }},
    {"verified", "INTEGER", Export::before,
     [](const Trial& t) { return Cell(Value::flag(t.verified)); }},
    {"started", "TEXT", Export::before,
     [](const Trial& t) { return t.started.empty() ? Cell() : word_cell(t.started); }},
    {"score", "REAL", Export::after,
     [](const Trial& t) { return t.score ? Cell(Value::of(*t.score)) : Cell(); }},
    {"reason", "TEXT", Export::after,
     [](const Trial& t) { return t.passed() ? Cell() : word_cell(t.complaint()); }},
    {"seconds", "REAL", Export::never,
     [](const Trial& t) { return Cell(Value{{}, t.length().count()}); }},
    {"directory", "TEXT", Export::never,
     [](const Trial& t) { return word_cell(t.directory().native()); }},
    {"role", "TEXT", Export::where_used,
     [](const Trial& t) { return word_cell(kRoles[t.slot.role]); }},
    {"feasible", "INTEGER", Export::where_used,
     [](const Trial& t) {
       return t.status == Status::ok ? Cell(Value::flag(t.violations.empty())) : Cell();
     }},
});

}  // namespace

std::span<const TrialColumn> trial_columns() { return kTrialColumns; }

Strings column_names(Export place) {
  Strings names;
  for (const TrialColumn& column : kTrialColumns) {
    if (column.exported == place) names.emplace_back(column.name);
  }
  return names;
}

}  // namespace ibccsweep
