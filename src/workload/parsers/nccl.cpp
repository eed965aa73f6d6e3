// Reads the output of nccl-tests. `gbps` is the out-of-place bus bandwidth.

#include "workload/parsers/nccl.hpp"

#include <set>
#include <utility>

#include "workload/parsers/columns.hpp"
#include "workload/parsers/formats.hpp"

namespace ibccsweep {
namespace {

/// Returns the columns from the first `time` on. Those before it vary, and some can be empty.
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
  // A number in place of the type shows that a cell has been added or lost before it.
  if (!row || !bytes || to_number(cells[2])) return std::nullopt;
  row->insert({{"bytes", *bytes}, {"type", Value::word(printable(cells[2]))}});
  if (cells.size() > columns.size() + kLeading && !to_number(cells[kLeading])) {
    row->emplace("redop", Value::word(printable(cells[kLeading])));
  }
  return row;
}

bool is_nccl_heading(std::string_view line) {
  static const Pattern heading(R"(^#\s+size\s+count\s)");
  return heading.search(line).has_value();
}

class NcclReader {
 public:
  explicit NcclReader(BenchmarkOutput& output) : output_(output), run_(output) {}

  void read(std::string_view line) {
    static const Pattern title(R"(^# Collective test starting: (\S+)$)");
    static const Pattern rank(R"(^#\s+Rank\s+(\d+)\s)");
    static const Pattern last_error(R"(^# error: (.*))");
    if (const auto found = title.search(line)) run_.set_program(found->at(1));
    if (const auto found = last_error.search(line)) run_.note_last_error(found->at(1));
    if (line.starts_with("# Collective test starting")) {
      running_ = true;
    } else if (line.starts_with("# nThread")) {
      ++open_runs_;
      running_ = true;
    } else if (const auto number = rank.search(line)) {
      ranks_.insert(number->at(1));
    } else if (line.starts_with("# Avg bus bandwidth")) {
      close_run();
    } else if (is_nccl_heading(line)) {
      columns_ = nccl_columns(line);
      width_ = 0;
    } else if (!columns_.empty() && looks_like_row(line)) {
      read_row(line);
    }
  }

  void finish() {
    if (running_) {
      output_.flag(Completion::incomplete, "the output has no closing Avg bus bandwidth line");
    }
  }

 private:
  void read_row(std::string_view line) {
    const Lines cells = words(line);
    auto row = nccl_row(columns_, cells, width_);
    if (!row) return flag_broken_row(line, output_);
    width_ = cells.size();
    run_.add_row(std::move(*row));
  }

  void close_run() {
    runs_overlap_ = runs_overlap_ || open_runs_ > 1;
    if (runs_overlap_) {
      output_.flag(Completion::failed,
                   "a run starts before the one above has ended; if one launcher started both, "
                   "build nccl-tests with MPI=1 so that its processes talk to each other");
    } else {
      run_.close(ranks_.size() == 1 && ranks_.contains("0"));
    }
    running_ = false;
    open_runs_ = 0;
    ranks_.clear();
    columns_.clear();
  }

  BenchmarkOutput& output_;
  NcclRun run_;
  std::vector<Column> columns_;
  std::set<std::string_view> ranks_;
  std::size_t width_ = 0;  ///< of this table's rows, so that one cut short cannot shift its columns
  int open_runs_ = 0;
  bool running_ = false;
  bool runs_overlap_ = false;  ///< from then on, no row can be assigned to its run
};

}  // namespace

void NcclRun::set_program(std::string_view program) {
  static const Pattern around_name(R"(^.*/|_perf$)");
  operation_ = slug(around_name.replace(std::string(program), ""));
}

void NcclRun::add_row(Values row) {
  promote(row, "gbps", "busbw_gbps");
  promote(row, "latency_us", "time_us cputime_us");
  const auto number = [&](const char* name) { return find_in(row, name).value_or(Value()).number; };
  if (number("wrong") > 0 || number("in_place_wrong") > 0) {
    output_.flag(Completion::failed, "the data check found wrong values");
  }
  // With two ranks or more, busbw is at least half of algbw, so at this rate it cannot print as 0.
  constexpr double kClearlyMovingGbps = 0.4;
  const bool moved = number("algbw_gbps") > kClearlyMovingGbps;
  only_copied_ = only_copied_ || (moved && number("gbps") == 0);
  if (!operation_.empty()) row.emplace("operation", Value::word(operation_));
  output_.rows.push_back(std::move(row));
}

void NcclRun::note_last_error(std::string_view error) {
  if (error.empty()) return;
  output_.warn("the run ended, but NCCL reported an error: " + last_line(error));
}

void NcclRun::close(bool had_one_rank) {
  if (std::exchange(only_copied_, false) || had_one_rank) {
    output_.flag(Completion::failed,
                 "the run had one rank, which sends nothing; start two or more, with nccl-tests "
                 "built with MPI=1");
  }
}

void read_nccl(const Lines& lines, const ParserOptions& /*options*/, BenchmarkOutput& output) {
  static const Pattern error(R"(Test (?:NCCL |CUDA )?failure|Out of bounds values\s*:.*FAILED)");
  flag_lines(lines, error, output);
  const auto is_json = [](std::string_view line) {
    return line.find("\"nccl_version\"") != std::string_view::npos;
  };
  if (std::ranges::any_of(lines, is_json) && std::ranges::none_of(lines, is_nccl_heading)) {
    return read_nccl_json(lines, output);
  }
  NcclReader reader(output);
  for (const auto line : lines) reader.read(line);
  reader.finish();
}

}  // namespace ibccsweep
