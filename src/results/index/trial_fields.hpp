#pragma once

#include <concepts>

#include "results/index/trial.hpp"
#include "support/table.hpp"

// The one list of a trial's fields. The records of index.jsonl, the tables of index.db, `export`,
// `show --json` and the names in expressions are all derived from it.
namespace ibccsweep {

/// A field of a record in index.jsonl.
struct StoredField {
  /// A field that is not required is left out of the record while it is empty.
  enum class Presence : std::uint8_t { required, if_set };

  std::string_view name;
  Presence presence = Presence::if_set;
};

/// A column of the table `trials` in index.db.
struct TrialColumn {
  /// Says whether `export` has the column, and if so on which side of the axes and metrics.
  enum class Export : std::uint8_t { never, before, after, where_used };

  std::string_view name;
  std::string_view sql_type;
  Export exported = Export::never;
};

constexpr const auto& words_for(Status /*type*/) { return kStatuses; }
constexpr const auto& words_for(FabricKind /*type*/) { return kFabricKinds; }
constexpr const auto& words_for(Baseline /*type*/) { return kBaselines; }
constexpr const auto& words_for(Role /*type*/) { return kRoles; }
constexpr const auto& words_for(Step::Kind /*type*/) { return kStepKinds; }

/// Turns an enumeration into its word and a quantity into its number, as other programs get them.
template <typename Member>
decltype(auto) plain_value(const Member& member) {
  if constexpr (std::is_enum_v<Member>) {
    return words_for(member)[member];
  } else if constexpr (requires { member.count(); }) {
    return member.count();
  } else {
    return member;
  }
}

template <typename Member>
Cell to_cell(const Member& member) {
  if constexpr (requires { member.has_value(); }) {
    return member ? to_cell(*member) : Cell();
  } else if constexpr (std::same_as<Member, bool>) {
    return Value::flag(member);
  } else if constexpr (std::convertible_to<decltype(plain_value(member)), double>) {
    return Value::of(static_cast<double>(plain_value(member)));
  } else {
    return Value::word(std::string(plain_value(member)));
  }
}

/// Calls `stored(StoredField, member)` for each field that is recorded, and `column(TrialColumn,
/// get_cell)` for each column. A cell is only computed if `get_cell()` is called.
void list_trial_fields(std::derived_from<Trial> auto& trial, auto stored, auto column) {
  using enum StoredField::Presence;
  using enum TrialColumn::Export;
  const auto stored_column = [&](TrialColumn field, StoredField::Presence presence, auto& member) {
    stored({field.name, presence}, member);
    column(field, [&] { return to_cell(member); });
  };
  stored_column({"trial", "INTEGER PRIMARY KEY", before}, required, trial.number);
  stored_column({"run", "INTEGER", never}, required, trial.run);
  stored_column({"point", "INTEGER", before}, if_set, trial.slot.point);
  stored_column({"baseline", "TEXT", before}, if_set, trial.slot.baseline);
  stored_column({"repeat", "INTEGER", before}, required, trial.slot.repeat);
  stored_column({"status", "TEXT", before}, required, trial.status);
  stored_column({"fabric", "TEXT", before}, required, trial.fabric);
  stored_column({"verified", "INTEGER", before}, required, trial.verified);
  stored({"started", required}, trial.started);
  column({"started", "TEXT", before},
         [&] { return trial.started.empty() ? Cell() : to_cell(trial.started); });
  stored_column({"score", "REAL", after}, if_set, trial.score);
  stored({"reason"}, trial.reason);
  column({"reason", "TEXT", after},
         [&] { return trial.passed() ? Cell() : to_cell(trial.complaint()); });
  column({"seconds", "REAL", never}, [&] { return to_cell(trial.length()); });
  column({"directory", "TEXT", never}, [&] { return to_cell(trial.directory().native()); });
  stored_column({"role", "TEXT", where_used}, if_set, trial.slot.role);
  column({"feasible", "INTEGER", where_used},
         [&] { return trial.status == Status::ok ? to_cell(trial.violations.empty()) : Cell(); });
  stored({"completed", required}, trial.completed);
  stored({"axes", required}, trial.slot.axes);
  stored({"baseline_values"}, trial.baseline_values);
  stored({"metrics"}, trial.metrics);
  stored({"counters"}, trial.counters);
  stored({"violations"}, trial.violations);
  stored({"output_warnings"}, trial.output_warnings);
  stored({"unsettled"}, trial.unsettled);
  stored({"notes"}, trial.notes);
  stored({"flows"}, trial.flows);
  stored({"steps"}, trial.steps);
  stored({"expectations"}, trial.expectations);
  stored({"mismatches"}, trial.mismatches);
  stored({"hottest_ports"}, trial.hottest_ports);
}

void for_each_stored_field(std::derived_from<Trial> auto& trial, auto visit) {
  list_trial_fields(trial, visit, [](TrialColumn /*column*/, auto /*get_cell*/) {});
}

void for_each_column(const Trial& trial, auto visit) {
  list_trial_fields(trial, [](StoredField /*field*/, const auto& /*member*/) {}, visit);
}

/// Returns the names of the columns that `export` has in that place.
inline Strings column_names(TrialColumn::Export place) {
  Strings names;
  for_each_column(Trial(), [&](TrialColumn column, auto /*get_cell*/) {
    if (column.exported == place) names.emplace_back(column.name);
  });
  return names;
}

// Some fields are tables. These functions call `visit(name, member)` for each cell of one row.
// index.jsonl stores the cells without their names, so their order must never change. Cells at the
// end of a row may be optional.

void for_each_cell(std::derived_from<FlowRate> auto& flow, auto visit) {
  visit("workload", flow.workload);
  visit("group", flow.group);
  visit("step", flow.step);
  visit("from", flow.from);
  visit("to", flow.to);
  visit("gbps", flow.gbps);
  visit("throttling", flow.throttling);
  visit("rise_seconds", flow.rise_time);
}

void for_each_cell(std::derived_from<Step> auto& step, auto visit) {
  visit("kind", step.kind);
  visit("name", step.name);
  visit("start", step.start);
  visit("seconds", step.length);
}

void for_each_cell(std::derived_from<Expectation> auto& expectation, auto visit) {
  visit("expression", expectation.expression);
  visit("met", expectation.met);
}

void for_each_cell(std::derived_from<Mismatch> auto& mismatch, auto visit) {
  visit("port", mismatch.port);
  visit("field", mismatch.difference.field);
  visit("wanted", mismatch.difference.wanted);
  visit("found", mismatch.difference.found);
}

void for_each_cell(std::derived_from<PortActivity> auto& port, auto visit) {
  visit("port", port.from);
  visit("peer", port.to);
  visit("xmit_wait", port.xmit_wait);
  visit("xmit_bytes", port.xmit_bytes);
  visit("xmit_discards", port.xmit_discards);
}

template <typename Row>
concept TableRow = requires(Row row, void (*visit)()) { for_each_cell(row, visit); };

void visit_if_table(StoredField /*field*/, const auto& /*member*/, auto& /*visit*/) {}

template <TableRow Row>
void visit_if_table(StoredField field, const std::vector<Row>& rows, auto& visit) {
  visit(std::string(field.name), rows);
}

/// Calls `visit(name, rows)` for each field that is a table.
void for_each_table(const Trial& trial, auto visit) {
  for_each_stored_field(
      trial, [&](StoredField field, const auto& member) { visit_if_table(field, member, visit); });
}

}  // namespace ibccsweep
