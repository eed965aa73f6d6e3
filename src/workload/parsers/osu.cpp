// The OSU micro-benchmarks. They print no end marker, so a log that is cut between two rows cannot
// be told from a shorter run.

#include <algorithm>

#include "workload/parsers/columns.hpp"
#include "workload/parsers/formats.hpp"

namespace ibccsweep {
namespace {

/// A heading's words run together, as in `Avg Latency(us)Min Latency(us)`, so a column ends at its
/// unit, unless it is one of the few that have none.
std::vector<Column> osu_columns(std::string_view heading) {
  static const Pattern column(
      R"(^[\s#]*(?:(Size|Iterations|Validation|Messages/s)|(MB/s)|([^(]+)\(([^)]*)\)|(\S+)))");
  std::vector<Column> columns;
  while (const auto found = column.search(heading)) {
    const auto& group = *found;
    if (group[1] == "Size") {
      columns.push_back({"bytes"});
    } else {
      columns.push_back(Column::from(fmt::format("{}{}{}", group[1], group[3], group[5]),
                                     group[2].empty() ? group[4] : group[2], kFromMegabytes));
    }
    heading.remove_prefix(group[0].size());
  }
  return columns;
}

std::string osu_operation(std::string_view title) {
  static const Pattern filler(R"(^MPI(?:-\w+)? | Personalized Exchange| / Message Rate)");
  const std::string name =
      slug(replace_all(filler.replace(std::string(title), ""), "All-to-All", "Alltoall"));
  constexpr std::string_view kLatency = "_latency";
  return name.ends_with(kLatency) ? name.substr(0, name.size() - kLatency.size()) : name;
}

/// Every measured cell has decimals, two by default and at least that many in practice.
bool ends_early(std::string_view line, const Column& last) {
  const std::string_view cell = words(line).back();
  if (last.name == "validation") return cell != "Pass" && cell != "Fail";
  const bool has_decimals = last.name != "iterations" && last.name != "bytes";
  return has_decimals && cell.size() - std::min(cell.find('.'), cell.size()) < 3;
}

void add_osu_row(Values row, const std::string& operation, BenchmarkOutput& output) {
  if (find_in(row, "validation") == Value::word("Fail")) {
    output.flag(Completion::failed, "the data check failed");
  }
  promote(row, "gbps", "bandwidth_gbps");
  promote(row, "latency_us", "avg_latency_us overall_us");
  if (!operation.empty()) row.emplace("operation", Value::word(operation));
  output.rows.push_back(std::move(row));
}

}  // namespace

void read_osu(const Lines& lines, const ParserOptions& /*options*/, BenchmarkOutput& output) {
  static const Pattern title(R"(^# OSU (.*?) Test\b)");
  static const Pattern heading(R"(^#\s*(?:Size\s|Avg Latency|Overall\s*\())");
  static const Pattern numbers(
      R"(^\d[\d.]*(?:\s+(?:[\d.]+|-?nan|-?inf|P(?:a|as|ass)?|F(?:a|ai|ail)?))*$)");
  std::vector<Column> columns;
  std::string operation;
  bool awaiting_rows = false;
  for (const std::string_view& line : lines) {
    const auto named = title.search(line);
    if (named || heading.search(line)) {
      if (awaiting_rows && named &&
          (!columns.empty() || osu_operation(named->at(1)) != operation)) {
        output.flag(Completion::incomplete, "the table of " + operation + " has no rows");
      }
      if (named) operation = osu_operation(named->at(1));
      columns = named ? std::vector<Column>() : osu_columns(line);
      awaiting_rows = true;
    }
    if (columns.empty() || !numbers.search(line)) continue;

    auto row = read_cells(columns, words(line));
    if (!row || (&line == &lines.back() && ends_early(line, columns.back()))) {
      flag_broken_row(line, output);
      continue;
    }
    add_osu_row(std::move(*row), operation, output);
    awaiting_rows = false;
  }
  if (awaiting_rows) output.flag(Completion::incomplete, "the last table has no rows");
}

}  // namespace ibccsweep
