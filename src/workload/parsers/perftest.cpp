// Reads the output of ib_write_bw, ib_read_lat and the rest of perftest, as text or --out_json.

#include <algorithm>
#include <cmath>
#include <utility>

#include "workload/parsers/columns.hpp"
#include "workload/parsers/formats.hpp"

namespace ibccsweep {
namespace {

std::vector<Column> perftest_columns(std::string_view heading) {
  static const Pattern column(R"(^\s*(?:(#\w+|tps average)|([^\[]+)\[([^\]]*)\]))");
  std::vector<Column> columns;
  while (const auto found = column.search(heading)) {
    // perftest's MB has always been 2^20 bytes.
    columns.push_back(found->at(1).empty()
                          ? Column::from(found->at(2), found->at(3), kFromMebibytes)
                          : Column{slug(found->at(1))});
    heading.remove_prefix(found->front().size());
  }
  return columns;
}

void add_perftest_row(Values row, const std::string& operation, BenchmarkOutput& output) {
  promote(row, "gbps", "bw_average_gbps");
  promote(row, "latency_us", "t_avg_us t_typical_us");
  if (!operation.empty()) row.emplace("operation", Value::word(operation));
  output.rows.push_back(std::move(row));
}

class PerftestTableReader {
 public:
  explicit PerftestTableReader(BenchmarkOutput& output) : output_(output) {}

  void read(std::string_view line) {
    static const Pattern title(R"(^(\w.*?) (Bidirectional )?(?:BW|Latency) Test$)");
    if (const auto found = title.search(line)) {
      operation_ = slug(found->at(1));
      bidirectional_ = !found->at(2).empty();
      one_side_follows_ = false;
    } else if (line.starts_with("Local results") || line.starts_with("Remote results")) {
      one_side_follows_ = true;
    } else if (line.starts_with("#bytes")) {
      columns_ = perftest_columns(line);
      open_ = true;
    } else if (!columns_.empty() && looks_like_row(line)) {
      read_row(line);
    } else if (line.starts_with("----") && any_row_) {
      open_ = false;
    }
  }

  void finish() {
    if (!any_row_ && (open_ || !operation_.empty())) {
      output_.flag(Completion::incomplete, "the output ends before the first row of results");
    } else if (open_) {
      output_.flag(Completion::incomplete, "the table has no closing rule (a line of dashes)");
    }
  }

 private:
  void read_row(std::string_view line) {
    any_row_ = true;
    auto row = read_cells(columns_, words(line));
    if (!row) {
      if (open_) flag_broken_row(line, output_);
      return;
    }
    // Server and client may share a stream, and then a row can follow the other's rule.
    open_ = true;
    if (std::exchange(one_side_follows_, false)) return;
    if (bidirectional_) row->emplace("mode", Value::word("bidirectional"));
    add_perftest_row(std::move(*row), operation_, output_);
  }

  BenchmarkOutput& output_;
  std::vector<Column> columns_;
  std::string operation_;
  bool bidirectional_ = false;
  bool one_side_follows_ = false;  ///< --report-both follows each row with one for either side
  bool open_ = false;              ///< a table has begun, and no rule has closed it
  bool any_row_ = false;
};

/// The JSON does not say if rates are MiB/s or Gb/s, but size times message rate tells which.
std::optional<double> json_rate_factor(const Values& fields) {
  const auto number = [&](const char* name) {
    return find_in(fields, name).value_or(Value()).number.value_or(0);
  };
  if (number("bw_average") == 0) return 1;  // in either unit
  const double implied_gbps = number("msgsize") * number("msgrate") * kFromMegabytes;
  for (const double factor : {kFromMebibytes, 1.0}) {
    // The units differ by a factor of 119, so the coarse rounding of small rates cannot mislead.
    if (std::abs(std::log(number("bw_average") * factor / implied_gbps)) < 1) return factor;
  }
  return std::nullopt;
}

/// Before version 24.01 the file is not valid JSON, so both kinds are read as `key: value` pairs.
void read_perftest_json(std::string_view text, BenchmarkOutput& output) {
  static const Pattern results(R"re(\bresults"?\s*:\s*\{([^{}]*)\}[\s,]*\})re");
  const auto body = results.search(text);
  if (!body) return output.flag(Completion::incomplete, "the JSON ends before its results do");

  static const Pattern split_number(R"(\d,\d)");
  if (split_number.search(body->at(1))) {
    return output.flag(Completion::failed, "a number in the JSON has a comma in it");
  }

  if (flag_negative(body->at(1), output)) return;

  Values fields;
  for (const auto pair : words(body->at(1), ",\n")) {
    const auto parts = words(pair, " \t\":");
    if (const auto value = parts.size() == 2 ? scaled(parts[1]) : std::nullopt) {
      fields.emplace(slug(parts[0]), *value);
    }
  }
  const auto factor = json_rate_factor(fields);
  if (fields.contains("bw_average") && !factor) {
    return output.flag(Completion::failed,
                       "BW_average is not MsgSize times MsgRate, in either MiB/s or Gb/s");
  }

  Values row;
  for (const auto& [name, value] : fields) {
    if (name.starts_with("bw_")) {
      if (const auto rate = scaled(value.text, factor.value_or(1))) {
        row.emplace(name + "_gbps", *rate);
      }
    } else {
      row.emplace(name.starts_with("t_") || name.starts_with("percentile") ? name + "_us" : name,
                  value);
    }
  }
  promote(row, "bytes", "msgsize");
  promote(row, "iterations", "n_iterations");
  add_perftest_row(std::move(row), "", output);
}

}  // namespace

void read_perftest(const Lines& lines, const ParserOptions& /*options*/, BenchmarkOutput& output) {
  static const Pattern error(
      R"(^(?:Completion with error|Failed (?:status|to)|Unable to|Did not get Message|Port number \d+ state is)|Couldn't )"
      R"(|VALIDATION: (?:FAILED|ERROR|WARNING.* no data validated))");
  static const Pattern json_start(R"re((?:^|\{)\s*"?(?:test_info|results)"?\s*:\s*\{)re");
  flag_lines(lines, error, output);
  const bool has_table =
      std::ranges::any_of(lines, [](auto line) { return line.starts_with("#bytes"); });
  if (!has_table &&
      std::ranges::any_of(lines, [](auto line) { return json_start.search(line).has_value(); })) {
    read_perftest_json(join(lines, "\n"), output);
  } else {
    PerftestTableReader reader(output);
    for (const auto line : lines) reader.read(line);
    reader.finish();
  }
}

}  // namespace ibccsweep
