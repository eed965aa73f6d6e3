// nccl-tests. `gbps` is the out-of-place bus bandwidth.

#include <algorithm>

#include "workload/parsers/columns.hpp"
#include "workload/parsers/formats.hpp"

namespace ibccsweep {
namespace {

/// The columns from the first time on. Those before it vary, and some of them can be empty.
std::vector<Column> nccl_columns(std::string_view heading) {
  std::vector<Column> columns;
  int times = 0;
  for (const auto word : words(heading)) {
    const bool is_time = word == "time" || word == "cputime";
    times += is_time ? 1 : 0;
    const std::string title = fmt::format("{} {}", times > 1 ? "in place" : "", word);
    if (word == "timestamp") {
      columns.insert(columns.end(), {{"date"}, {"clock"}});
    } else if (times > 0) {
      const char* unit = is_time ? "us" : "";
      columns.push_back(Column::from(title, word.ends_with("bw") ? "GB/s" : unit, 0));
    }
  }
  return columns;
}

std::optional<Values> nccl_row(const std::vector<Column>& columns, const Lines& cells,
                               std::size_t width) {
  constexpr std::size_t kLeading = 3;  // size, count and type
  if (cells.size() < columns.size() + kLeading || (width != 0 && cells.size() != width)) {
    return std::nullopt;
  }
  auto row = read_cells(columns, std::span(cells).last(columns.size()));
  const auto bytes = scaled(cells[0]);
  if (!row || !bytes) return std::nullopt;
  row->insert({{"bytes", *bytes}, {"type", Value::word(printable(cells[2]))}});
  promote(*row, "gbps", "busbw_gbps");
  promote(*row, "latency_us", "time_us cputime_us");
  return row;
}

}  // namespace

void read_nccl(const Lines& lines, const ParserOptions& /*options*/, BenchmarkOutput& output) {
  static const Pattern error(R"(Test (?:NCCL |CUDA )?failure|Out of bounds values\s*:.*FAILED)");
  static const Pattern title(R"(^# Collective test starting: (\S+?)(?:_perf)?$)");
  static const Pattern heading(R"(^#\s+size\s+count\s)");
  flag_lines(lines, error, output);

  std::vector<Column> columns;
  std::string operation;
  std::size_t width = 0;  // of this table's rows, so that one cut short cannot shift its columns
  bool running = false;
  for (const auto line : lines) {
    if (const auto found = title.search(line)) operation = slug(found->at(1));
    if (line.starts_with("# nThread") || line.starts_with("# Collective test starting")) {
      running = true;
    }
    if (line.starts_with("# Avg bus bandwidth")) {
      running = false;
      columns.clear();
    }
    if (heading.search(line)) {
      columns = nccl_columns(line);
      width = 0;
    }
    if (columns.empty() || !starts_with_count(line)) continue;

    const Lines cells = words(line);
    auto row = nccl_row(columns, cells, width);
    if (!row) {
      flag_broken_row(line, output);
      continue;
    }
    width = cells.size();
    const auto wrong = [&](const char* name) {
      return find_in(*row, name).value_or(Value()).number > 0;
    };
    if (wrong("wrong") || wrong("in_place_wrong")) {
      output.flag(Completion::failed, "the data check found wrong values");
    }
    if (!operation.empty()) row->emplace("operation", Value::word(operation));
    output.rows.push_back(std::move(*row));
  }
  if (running) output.flag(Completion::incomplete, "there is no closing Avg bus bandwidth line");
}

}  // namespace ibccsweep
