// Reads the output of the OSU micro-benchmarks. They print no end marker, so a log that is cut
// between two rows looks like a shorter run.

#include <algorithm>

#include "workload/parsers/columns.hpp"
#include "workload/parsers/formats.hpp"

namespace ibccsweep {
namespace {

/// Titles may run together, as in `Avg Latency(us)Min Latency(us)`, so a title ends at its unit.
/// One that has no unit ends where two blanks follow, unless it is among those that are known.
std::vector<Column> osu_columns(std::string_view heading) {
  static const Pattern column(
      R"(^[ #]*(?:(Size|Iterations|Validation|Messages/s|Transmit +Size)|(MB/s))"
      R"(|([^ (]+(?: [^ (]+)*) *\(([^)]*)\)|(\S+(?: \S+)*)))");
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

/// Returns whether the last cell is cut off. In practice a measurement has two decimals or more.
bool ends_early(std::string_view line, const Column& last) {
  const std::string_view cell = words(line).back();
  if (last.name == "validation") return !contains(words("Pass Fail passed failed skipped"), cell);
  const bool has_decimals = (last.is_measured() && last.name != "bytes") ||
                            last.name.ends_with("percent") || last.name == "messages_s";
  return has_decimals && cell.size() - std::min(cell.find('.'), cell.size()) < 3;
}

class OsuReader {
 public:
  explicit OsuReader(BenchmarkOutput& output) : output_(output) {}

  void read(std::string_view line, bool is_last) {
    static const Pattern title(R"(^# OSU (.*?) Test\b)");
    static const Pattern datatype(R"(^# Datatype: (\w+))");
    static const Pattern heading(R"(^#\s*(?:Size\s|Avg Latency|MB/s|(?:Overall|Bandwidth)\s*\())"
                                 R"(|^(?:Size\s.*|Avg Latency|Overall)\s*\((?:us|MB/s)\))");
    if (const auto named = title.search(line)) {
      read_title(osu_operation(named->at(1)));
    } else if (const auto type = datatype.search(line)) {
      labels_["type"] = Value::word(slug(type->at(1)));
    } else if (heading.search(line)) {
      columns_ = osu_columns(line);
      awaiting_rows_ = true;
    } else if (!columns_.empty() && is_meant_as_row(line)) {
      read_row(line, is_last);
    }
  }

  void finish() {
    if (awaiting_rows_) output_.flag(Completion::incomplete, "the last table has no rows");
  }

 private:
  /// A table has no end, so whatever follows it in the log passes through here too.
  static bool is_meant_as_row(std::string_view line) {
    static const Pattern numbers(R"(^-?\d[\d.]*(?:$| +(?:-?(?:\d|nan\b|inf\b)|Pass|Fail)))");
    static const Pattern sentence(R"(^\d+ [A-Za-z])");
    return numbers.search(line) || (looks_like_row(line) && !sentence.search(line));
  }

  void read_title(const std::string& operation) {
    if (awaiting_rows_ && (!columns_.empty() || operation != operation_)) {
      output_.flag(Completion::incomplete, "the table of " + operation_ + " has no rows");
    }
    operation_ = operation;
    labels_.clear();
    columns_.clear();
    awaiting_rows_ = true;
  }

  void read_row(std::string_view line, bool is_last) {
    awaiting_rows_ = false;
    auto row = read_cells(columns_, words(line));
    if (!row || (is_last && ends_early(line, columns_.back()))) {
      return flag_broken_row(line, output_);
    }
    // The one-sided tests print "failed", and the others "Fail".
    if (lower(find_in(*row, "validation").value_or(Value()).text).starts_with("fail")) {
      output_.flag(Completion::failed, "the data check failed");
    }
    promote(*row, "gbps", "bandwidth_gbps");
    promote(*row, "latency_us", "avg_latency_us overall_us");
    if (!operation_.empty()) row->emplace("operation", Value::word(operation_));
    row->insert(labels_.begin(), labels_.end());
    output_.rows.push_back(std::move(*row));
  }

  BenchmarkOutput& output_;
  std::vector<Column> columns_;
  std::string operation_;
  Values labels_;
  bool awaiting_rows_ = false;
};

}  // namespace

void read_osu(const Lines& lines, const ParserOptions& /*options*/, BenchmarkOutput& output) {
  static const Pattern failed_check("DATA VALIDATION ERROR|^FAILED:");
  flag_lines(lines, failed_check, output);
  OsuReader reader(output);
  for (const std::string_view& line : lines) reader.read(line, &line == &lines.back());
  reader.finish();
}

}  // namespace ibccsweep
