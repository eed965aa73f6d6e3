#include "results/index/database.hpp"

#include <unistd.h>

#include "results/index/records.hpp"
#include "results/index/trial_fields.hpp"
#include "support/sql/sqlite.hpp"

namespace ibccsweep {
namespace {

constexpr const char* kSchema = R"(
CREATE TABLE provenance (run INTEGER, name TEXT, value TEXT, PRIMARY KEY (run, name));
CREATE TABLE settings (name TEXT PRIMARY KEY, value);
CREATE TABLE axes (trial INTEGER, name TEXT, value, PRIMARY KEY (trial, name)) WITHOUT ROWID;
CREATE TABLE metrics (trial INTEGER, name TEXT, value REAL, PRIMARY KEY (trial, name)) WITHOUT ROWID;
)";

/// Three cells of a flow have other names in the database, because theirs are keywords of SQL.
std::string_view sql_name(std::string_view name) {
  if (name == "group") return "flow_group";
  if (name == "from") return "sender";
  return name == "to" ? "receiver" : name;
}

template <typename Member>
std::string_view sql_type(const Member& member) {
  using Plain = std::remove_cvref_t<decltype(plain_value(member))>;
  if (std::is_integral_v<Plain>) return "INTEGER";
  return std::is_floating_point_v<Plain> ? "REAL" : "TEXT";
}

template <typename Member>
std::string_view sql_type(const std::optional<Member>& /*member*/) {
  return sql_type(Member());
}

/// Returns the statements that create `trials`, and a table for each field that has rows.
std::string trial_schema() {
  std::string sql;
  Strings columns;
  for_each_table(Trial(), [&]<typename Row>(const std::string& table, const std::vector<Row>&) {
    const Row row;
    Strings cells{"trial INTEGER"};
    for_each_cell(row, [&](std::string_view name, const auto& cell) {
      cells.push_back(fmt::format("{} {}", sql_name(name), sql_type(cell)));
    });
    sql += fmt::format("CREATE TABLE {} ({});", table, join(cells, ", "));
  });
  for_each_column(Trial(), [&](TrialColumn column, auto /*get_cell*/) {
    columns.push_back(fmt::format("{} {}", column.name, column.sql_type));
  });
  return sql + fmt::format("CREATE TABLE trials ({})", join(columns, ", "));
}

class Writer {
 public:
  Writer() {
    database_.execute(fmt::format("PRAGMA user_version = {}; BEGIN; {}", kIndexVersion, kSchema));
    database_.execute(trial_schema());
  }

  void insert(const std::string& table, const std::vector<Cell>& cells) {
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
    writer.insert("provenance", {to_cell(index), to_cell(name), to_cell(value)});
  }
}

void insert_trial(Writer& writer, const Trial& trial, const Strings& axes) {
  const Cell id = to_cell(trial.number);
  std::vector<Cell> cells;
  for_each_column(trial, [&](TrialColumn /*column*/, auto get) { cells.push_back(get()); });
  writer.insert("trials", cells);
  for (const std::string& axis : axes) {
    writer.insert("axes", {id, to_cell(axis), trial.find(axis, {})});
  }
  for (const auto& [name, value] : trial.metrics) {
    writer.insert("metrics", {id, to_cell(name), to_cell(value)});
  }
  for_each_table(trial, [&](const std::string& table, const auto& rows) {
    for (const auto& row : rows) {
      cells = {id};
      for_each_cell(row, [&](auto /*name*/, const auto& cell) { cells.push_back(to_cell(cell)); });
      writer.insert(table, cells);
    }
  });
}

/// Returns the statement that creates the view `results`, which has the rows of `export`.
std::string results_view(const Results& results) {
  using enum TrialColumn::Export;
  std::string sql = "CREATE VIEW results AS SELECT " + join(column_names(before), ", ");
  const auto add_columns = [&](std::string_view table, const Strings& names) {
    for (const std::string& name : names) {
      sql += fmt::format(
          ",\n  (SELECT value FROM {0} WHERE trial = trials.trial AND name = '{1}') AS \"{1}\"",
          table, name);
    }
  };
  add_columns("axes", results.latest().space.names());
  add_columns("metrics", results.metric_names());
  return fmt::format("{},\n  {}, {} FROM trials", sql, join(column_names(after), ", "),
                     join(column_names(where_used), ", "));
}

}  // namespace

std::string build_database(const Results& results) {
  Writer writer;
  for (std::size_t index = 0; const Run& run : results.runs) insert_run(writer, ++index, run);
  for (const auto& [name, value] : results.latest().fixed) {
    writer.insert("settings", {to_cell(name), value});
  }
  const Strings axes = results.latest().space.names();
  for (const Trial& trial : results.trials) insert_trial(writer, trial, axes);
  return writer.finish(results_view(results));
}

int database_version(const Path& file) {
  // The version is read from the file's header, because opening it with SQLite would take a lock.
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
