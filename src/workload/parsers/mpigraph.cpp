// Reads the output of LLNL's mpiGraph, which prints MiB/s without naming the unit.

#include "workload/parsers/columns.hpp"
#include "workload/parsers/formats.hpp"

namespace ibccsweep {
namespace {

/// `cells` are a rank, `to` or `from`, and a rate for each of `ranks`.
void read_matrix_row(const Lines& cells, const Lines& ranks, BenchmarkOutput& output) {
  const bool sending = cells[1] == "to";
  for (std::size_t i = 0; i < ranks.size(); ++i) {
    const auto rate =
        cells.size() == ranks.size() + 2 ? scaled(cells[i + 2], kFromMebibytes) : std::nullopt;
    if (!rate) return flag_broken_row(join(cells, " "), output);
    if (ranks[i] == cells[0]) continue;
    output.rows.push_back({{"direction", Value::word(sending ? "send" : "recv")},
                           {sending ? "from" : "to", Value::word(printable(cells[0]))},
                           {sending ? "to" : "from", Value::word(printable(ranks[i]))},
                           {"gbps", *rate}});
  }
}

}  // namespace

void read_mpigraph(const Lines& lines, const ParserOptions& /*options*/, BenchmarkOutput& output) {
  Lines ranks;
  bool running = false;
  for (const auto line : lines) {
    const Lines cells = words(line);
    if (line.starts_with("START mpiGraph")) running = true;
    if (line.starts_with("END mpiGraph")) running = false;
    if (cells.size() < 3) continue;

    if (cells[0] != "Send" && cells[0] != "Recv") {
      if (!ranks.empty() && (cells[1] == "to" || cells[1] == "from")) {
        read_matrix_row(cells, ranks, output);
      }
    } else if (!contains(words("min avg max"), cells[1])) {
      ranks.assign(cells.begin() + 1, cells.end());
    } else if (const auto rate = scaled(cells[2], kFromMebibytes)) {
      output.metrics[slug(fmt::format("{} {} gbps", cells[0], cells[1] == "avg" ? "" : cells[1]))] =
          *rate;
      running = true;
    } else {
      flag_broken_row(line, output);
    }
  }
  if (running) output.flag(Completion::incomplete, "the output has no END mpiGraph line");
}

}  // namespace ibccsweep
