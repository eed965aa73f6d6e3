#include "results/index/database.hpp"

#include <unistd.h>

#include "results/index/columns.hpp"
#include "results/index/records.hpp"
#include "support/sql/sqlite.hpp"

namespace ibccsweep {
namespace {

constexpr const char* kSchema = R"(
CREATE TABLE provenance (run INTEGER, name TEXT, value TEXT, PRIMARY KEY (run, name));
CREATE TABLE settings (name TEXT PRIMARY KEY, value);
CREATE TABLE axes (trial INTEGER, name TEXT, value, PRIMARY KEY (trial, name)) WITHOUT ROWID;
CREATE TABLE metrics (trial INTEGER, name TEXT, value REAL, PRIMARY KEY (trial, name)) WITHOUT ROWID;
CREATE TABLE flows (
  trial INTEGER, workload TEXT, flow_group TEXT, step INTEGER, sender TEXT, receiver TEXT, gbps REAL);
CREATE TABLE steps (trial INTEGER, kind TEXT, name TEXT, start REAL, seconds REAL);
CREATE TABLE expectations (trial INTEGER, expression TEXT, met INTEGER);
CREATE TABLE mismatches (trial INTEGER, port TEXT, field TEXT, wanted TEXT, found TEXT);
CREATE TABLE hottest_ports (
  trial INTEGER, port TEXT, peer TEXT, xmit_wait INTEGER, xmit_bytes INTEGER, xmit_discards INTEGER);
)";

Cell text(std::string_view words) { return Value::word(std::string(words)); }

template <typename Number>
Cell number(Number value) {
  return Value{{}, static_cast<double>(value)};
}

class Writer {
 public:
  Writer() {
    database_.execute(fmt::format("PRAGMA user_version = {}; BEGIN; {}", kIndexVersion, kSchema));
    Strings columns;
    for (const TrialColumn& column : trial_columns()) {
      columns.push_back(fmt::format("{} {}", column.name, column.sql_type));
    }
    database_.execute(fmt::format("CREATE TABLE trials ({})", join(columns, ", ")));
  }

  void insert(const std::string& table, std::initializer_list<Cell> cells) {
    insert_row(table, cells);
  }

  void insert_row(const std::string& table, std::span<const Cell> cells) {
    auto statement = inserts_.find(table);
    if (statement == inserts_.end()) {
      const auto sql =
          fmt::format("INSERT INTO {} VALUES ({})", table, join(Strings(cells.size(), "?"), ", "));
      statement = inserts_.emplace(table, database_.prepare(sql)).first;
    }
    for (int i = 0; const Cell& cell : cells) statement->second.bind(++i, cell);
    statement->second.run();
  }

  std::string finish(const std::string& sql) {
    database_.execute(sql + "; COMMIT");
    return database_.serialize();
  }

 private:
  Database database_;
  std::map<std::string, Statement> inserts_;
};

void insert_run(Writer& writer, std::size_t index, const Run& run) {
  Facts facts = run.facts;
  facts.insert({{"name", run.name}, {"campaign", run.campaign_text}, {"site", run.site_text}});
  for (const auto& [name, value] : facts) {
    writer.insert("provenance", {number(index), text(name), text(value)});
  }
}

void insert_trial(Writer& writer, const Trial& trial, const Strings& axes) {
  const Cell id = number(trial.number);
  const auto find = [&](const std::string& name) { return trial.find(name, {}); };
  std::vector<Cell> row;
  for (const TrialColumn& column : trial_columns()) row.push_back(column.value(trial));
  writer.insert_row("trials", row);
  for (const std::string& axis : axes) writer.insert("axes", {id, text(axis), find(axis)});
  for (const auto& [name, value] : trial.metrics) writer.insert("metrics", {id, text(name), value});
  for (const FlowRate& flow : trial.flows) {
    writer.insert("flows", {id, text(flow.workload), text(flow.group), number(flow.step),
                            text(flow.from), text(flow.to), number(flow.gbps.count())});
  }
  for (const Step& step : trial.steps) {
    writer.insert("steps", {id, text(kStepKinds[step.kind]), text(step.name),
                            number(step.start.count()), number(step.length.count())});
  }
  for (const auto& [expression, met] : trial.expectations) {
    writer.insert("expectations", {id, text(expression), number(met)});
  }
  for (const auto& [port, difference] : trial.mismatches) {
    writer.insert("mismatches", {id, text(port), text(difference.field), text(difference.wanted),
                                 text(difference.found)});
  }
  for (const PortActivity& port : trial.hottest_ports) {
    writer.insert("hottest_ports", {id, text(port.from), text(port.to), number(port.xmit_wait),
                                    number(port.xmit_bytes), number(port.xmit_discards)});
  }
}

/// The rows of `export`, as a view.
std::string results_view(const Results& results) {
  std::string sql =
      "CREATE VIEW results AS SELECT trial, point, baseline, repeat, status, fabric, verified, "
      "started";
  const auto add_columns = [&](std::string_view table, const Strings& names) {
    for (const std::string& name : names) {
      sql += fmt::format(
          ",\n  (SELECT value FROM {0} WHERE trial = trials.trial AND name = '{1}') AS \"{1}\"",
          table, name);
    }
  };
  add_columns("axes", results.latest().space.names());
  add_columns("metrics", results.metric_names());
  return sql + ",\n  score, reason, role, feasible FROM trials";
}

}  // namespace

std::string build_database(const Results& results) {
  Writer writer;
  for (std::size_t index = 0; const Run& run : results.runs) insert_run(writer, ++index, run);
  for (const auto& [name, value] : results.latest().fixed) {
    writer.insert("settings", {text(name), value});
  }
  const Strings axes = results.latest().space.names();
  for (const Trial& trial : results.trials) insert_trial(writer, trial, axes);
  return writer.finish(results_view(results));
}

int database_version(const Path& file) {
  // From the file's header, because opening it with SQLite would take a lock.
  constexpr std::size_t kUserVersion = 60;
  if (::access(file.c_str(), R_OK) != 0) return 0;
  const std::string header = read_file(file, kUserVersion + 4);
  if (header.size() < kUserVersion + 4 || !header.starts_with("SQLite format 3")) return 0;
  unsigned version = 0;
  for (const char byte : header.substr(kUserVersion)) {
    version = version << 8 | static_cast<unsigned char>(byte);
  }
  return static_cast<int>(version);
}

}  // namespace ibccsweep
