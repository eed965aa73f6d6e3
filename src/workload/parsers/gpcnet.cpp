// Reads the output of GPCNeT's network_test and network_load_test. Rates are per rank.

#include "workload/parsers/columns.hpp"
#include "workload/parsers/formats.hpp"

namespace ibccsweep {
namespace {

class GpcnetReader {
 public:
  explicit GpcnetReader(BenchmarkOutput& output) : output_(output) {}

  void read(std::string_view line) {
    if (line.starts_with("NetworkLoad Tests")) load_test_ = begun_ = true;
    if (line.starts_with("Network Tests v")) begun_ = true;
    if (!line.starts_with('|')) return;

    Lines cells = split(line.substr(1), '|');
    const bool whole = cells.back().empty();
    cells.pop_back();
    for (auto& cell : cells) cell = trim(cell);
    if (!whole || cells.empty()) {
      flag_broken_row(line, output_);
    } else if (cells.size() == 1) {
      read_title(cells[0]);
    } else if (cells[0] == "Name" || cells[0].empty()) {
      heading_ = cells;
    } else {
      read_row(line, cells);
    }
  }

  /// There is no end marker, but each program ends with a certain test.
  void finish() {
    if (begun_ &&
        last_ != (load_test_ ? "impact multiple_allreduce" : "isolated multiple_alltoall")) {
      output_.flag(Completion::incomplete, "the output ends before the last test");
    }
  }

 private:
  void read_title(std::string_view title) {
    const auto has = [&](std::string_view part) {
      return title.find(part) != std::string_view::npos;
    };
    table_ = has("Isolated") ? "isolated" : "congested";
    if (has("Key Results")) table_ = "impact";
    load_test_ = load_test_ || has("Congestion");
    begun_ = true;
  }

  /// A row's Avg has the plain name, and its other columns a prefix: `gbps`, `p99_gbps`.
  [[nodiscard]] Column column(std::string_view title, std::string_view unit) const {
    const std::string prefix =
        title == "Avg" ? "" : fmt::format("{}{}", title.ends_with('%') ? "p" : "", title);
    if (table_ == "impact") return {slug(prefix + " impact")};
    return Column::from(unit == "usec" ? prefix + " latency" : prefix, unit, kFromMebibytes);
  }

  void read_row(std::string_view line, const Lines& cells) {
    if (cells.size() != heading_.size() || table_.empty()) return flag_broken_row(line, output_);
    const std::string test = slug(split(cells[0], '(').front());
    Values row{{"phase", Value::word(table_)}, {"test", Value::word(test)}};
    for (std::size_t i = 1; i < cells.size(); ++i) {
      if (heading_[i] == "Units") continue;
      const auto [name, factor] = column(heading_[i], cells.back());
      const auto value = scaled(split(cells[i], 'X').front(), factor);
      if (!value) return flag_broken_row(line, output_);
      row.emplace(name, *value);
      if (heading_[i] != "Avg" && heading_[i] != "99%") continue;
      output_.metrics[fmt::format("{}{}_{}", table_ == "impact" ? "" : table_ + '_', test, name)] =
          *value;
    }
    output_.rows.push_back(std::move(row));
    last_ = table_ + ' ' + test;
  }

  BenchmarkOutput& output_;
  std::string table_;
  Lines heading_;
  std::string last_;
  bool begun_ = false;
  bool load_test_ = false;
};

}  // namespace

void read_gpcnet(const Lines& lines, const ParserOptions& /*options*/, BenchmarkOutput& output) {
  GpcnetReader reader(output);
  for (const auto line : lines) reader.read(line);
  reader.finish();
}

}  // namespace ibccsweep
