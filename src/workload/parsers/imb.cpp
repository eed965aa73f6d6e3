// Reads the output of the Intel MPI Benchmarks.

#include "workload/parsers/columns.hpp"
#include "workload/parsers/formats.hpp"

namespace ibccsweep {
namespace {

class ImbReader {
 public:
  explicit ImbReader(BenchmarkOutput& output) : output_(output) {}

  void read(std::string_view line) {
    static const Pattern old_version(R"(MPI Benchmark Suite V[23]\.)");
    static const Pattern benchmark(R"(^# Benchmarking (\S+))");
    static const Pattern processes(R"(#processes = (\d+)|groups of (\d+) processes)");
    static const Pattern mode(R"(^#\s*MODE:\s*(\S.*))");
    if (old_version.search(line)) megabyte_ = kFromMebibytes;
    if (const auto found = benchmark.search(line)) {
      if (!running_) labels_.clear();
      labels_["operation"] = Value::word(slug(found->at(1)));
      labels_.erase("mode");
      columns_.clear();
      running_ = true;
    } else if (const auto named = mode.search(line)) {
      labels_["mode"] = Value::word(slug(named->at(1)));
    } else if (const auto count = processes.search(line)) {
      labels_["processes"] =
          scaled(count->at(1).empty() ? count->at(2) : count->at(1)).value_or(Value());
    } else if (line.starts_with("#bytes") || line.starts_with("#repetitions") ||
               line.starts_with("Group ")) {
      read_heading(line);
    } else if (line.find("All processes entering MPI_Finalize") != std::string_view::npos) {
      running_ = false;
      columns_.clear();
    } else if (!columns_.empty() && looks_like_row(line)) {
      read_row(line);
    } else if (line.find("MPI Benchmark") != std::string_view::npos) {
      finish();  // of the run before, in a log of several
      running_ = true;
    }
  }

  void finish() {
    if (running_) output_.flag(Completion::failed, "the run stopped before MPI_Finalize");
  }

 private:
  void read_heading(std::string_view line) {
    columns_.clear();
    for (const auto word : words(line)) {
      const auto parts = words(word, "[]");
      if (word == "Mbytes/sec") {
        columns_.push_back(Column::from("", word, megabyte_));
      } else {
        columns_.push_back(parts.size() == 2 ? Column::from(parts[0], parts[1], megabyte_)
                                             : Column{slug(word)});
      }
    }
    running_ = true;
  }

  void read_row(std::string_view line) {
    static const Pattern skipped(R"(time-out|out-of-mem|int-overflow)");
    if (const auto why = skipped.search(line)) {
      return output_.warn(
          fmt::format("IMB gave no result for {} bytes: {}", words(line).front(), why->front()));
    }
    auto row = read_cells(columns_, words(line));
    if (!row) return flag_broken_row(line, output_);
    if (find_in(*row, "defects").value_or(Value()).number > 0) {
      output_.flag(Completion::failed, "the data check found defects");
    }
    promote(*row, "latency_us", "t_avg_us t_us t_ovrl_us");
    row->insert(labels_.begin(), labels_.end());
    output_.rows.push_back(std::move(*row));
  }

  BenchmarkOutput& output_;
  double megabyte_ = kFromMegabytes;
  std::vector<Column> columns_;
  Values labels_;
  bool running_ = false;
};

}  // namespace

void read_imb(const Lines& lines, const ParserOptions& /*options*/, BenchmarkOutput& output) {
  static const Pattern failed_check(
      R"(Error .*size = \d+,sample #|Benchmark unsuccessful|BENCHMARKS? +FAILED)");
  flag_lines(lines, failed_check, output);
  ImbReader reader(output);
  for (const auto line : lines) reader.read(line);
  reader.finish();
}

}  // namespace ibccsweep
