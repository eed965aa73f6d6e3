// Reads the output of LLNL's mpiBench, which prints microseconds without naming the unit.

#include "workload/parsers/columns.hpp"
#include "workload/parsers/formats.hpp"

namespace ibccsweep {
namespace {

/// A row has the name of an operation, and then pairs such as `Avg: 2.4698`.
std::optional<Values> mpibench_row(const Lines& cells) {
  std::vector<Column> columns;
  Lines values;
  for (std::size_t i = 1; i + 1 < cells.size(); i += 2) {
    const bool is_time = contains(words("Avg: Min: Max:"), cells[i]);
    columns.push_back({slug(cells[i]) + (is_time ? "_us" : "")});
    values.push_back(cells[i + 1]);
  }
  auto row = read_cells(columns, values);
  if (!row || !row->contains("max_us")) return std::nullopt;
  promote(*row, "latency_us", "avg_us");
  row->emplace("operation", Value::word(slug(cells[0])));
  return row;
}

}  // namespace

void read_mpibench(const Lines& lines, const ParserOptions& /*options*/, BenchmarkOutput& output) {
  static const Pattern error("buffer corruption|^ERROR");
  flag_lines(lines, error, output);
  bool running = false;
  for (const auto line : lines) {
    const Lines cells = words(line);
    if (line.starts_with("START mpiBench")) running = true;
    if (line.starts_with("END mpiBench")) running = false;
    if (cells.size() < 2 || cells[1] != "Bytes:") continue;
    running = true;
    if (auto row = mpibench_row(cells)) {
      output.rows.push_back(std::move(*row));
    } else {
      flag_broken_row(line, output);
    }
  }
  if (running) output.flag(Completion::incomplete, "the output has no END mpiBench line");
}

}  // namespace ibccsweep
