// Reads the reports of ibccsweep's own traffic programs and of its packet model.

#include <map>
#include <set>

#include "workload/parsers/columns.hpp"
#include "workload/parsers/formats.hpp"

namespace ibccsweep {
namespace {

/// The `key=value` words of a line. Nothing if a measure among them is not a number.
std::optional<Values> flow_fields(std::string_view line) {
  Values fields;
  for (const auto word : words(line)) {
    const std::size_t equals = word.find('=');
    if (equals == std::string_view::npos) continue;
    const std::string key(word.substr(0, equals));
    const auto text = word.substr(equals + 1);
    const bool is_word =
        key.starts_with("series_") || contains(std::array{"group", "from", "to", "source"}, key);
    const auto number = is_word ? std::nullopt : to_number(text);
    if (!is_word && (!number || *number < 0 || *number > 1e18)) return std::nullopt;
    fields.emplace(key, number ? Value::of(*number) : Value::word(std::string(text)));
  }
  return fields;
}

class GroupTotals {
 public:
  void add(const Values& flow) {
    for (const char* name : {"latency_us", "p99_latency_us", "p99_time_us"}) {
      if (const auto time = number_in(flow, name)) worst_[name] = std::max(worst_[name], *time);
    }
    if (const auto marks = number_in(flow, "marks")) marks_ = marks_.value_or(0) + *marks;
    if (const auto time = number_in(flow, "time_us")) {
      times_ += *time;
      ++timed_;
    }
    const auto rate = number_in(flow, "gbps");
    if (!rate) return;
    steps_.insert(number_in(flow, "step").value_or(1));
    least_ = count_++ == 0 ? *rate : std::min(least_, *rate);
    sum_ += *rate;
    squares_ += *rate * *rate;
  }

  void report(const std::string& group, Values& metrics) const {
    const auto put = [&](const std::string& name, double value) {
      metrics[group + '_' + name] = scaled(format_number(value)).value_or(Value::of(value));
    };
    for (const auto& [name, time] : worst_) put(name, time);
    if (marks_) put("marks", *marks_);
    if (count_ == 0) return;
    put("gbps", sum_ / static_cast<double>(steps_.size()));
    put("min_gbps", least_);
    if (timed_ > 0) put("time_us", times_ / static_cast<double>(timed_));
    // Jain's index is 0/0 where nothing moved, which must not pass for perfectly fair.
    put("fairness", squares_ > 0 ? sum_ * sum_ / (static_cast<double>(count_) * squares_) : 0);
  }

  static std::optional<double> number_in(const Values& fields, const char* name) {
    return find_in(fields, name).value_or(Value()).number;
  }

 private:
  std::map<std::string, double> worst_;
  std::optional<double> marks_;
  double times_ = 0;
  std::size_t timed_ = 0;  ///< A flow that rested for the whole window has no time.
  std::set<double> steps_;
  std::size_t count_ = 0;
  double least_ = 0;
  double sum_ = 0;
  double squares_ = 0;
};

void add_flow_row(std::string_view line, BenchmarkOutput& output) {
  static const Pattern name("^[a-z][a-z0-9_]*$");
  auto row = flow_fields(line);
  if (row && name.search(find_in(*row, "group").value_or(Value()).text) && row->contains("from") &&
      row->contains("to") && (row->contains("gbps") || row->contains("latency_us"))) {
    output.rows.push_back(std::move(*row));
  } else {
    flag_broken_row(line, output);
  }
}

}  // namespace

void read_flows(const Lines& lines, const ParserOptions& /*options*/, BenchmarkOutput& output) {
  static const Pattern error("^ibccsweep-(?:verbs|mpi|perftest): ");
  std::optional<Values> heading;
  Values totals;  // the model's
  bool ended = false;
  for (const auto line : lines) {
    if (line.starts_with("ibccsweep-flows ")) {  // of several reports, the last one counts
      heading = flow_fields(line);
      ended = false;
      output.rows.clear();
      output.ports.clear();
    } else if (line.starts_with("ibccsweep-") && error.search(line)) {
      output.flag(Completion::failed, printable(line));
    } else if (heading && line.starts_with("flow ")) {
      add_flow_row(line, output);
    } else if (line.starts_with("port ")) {
      output.ports.push_back(flow_fields(line).value_or(Values()));
    } else if (line.starts_with("totals ")) {
      totals = flow_fields(line).value_or(Values());
    } else if (heading && line.starts_with("warning: ")) {
      output.warn(printable(line.substr(line.find(' ') + 1)));
    }
    ended = ended || line == "end";
  }
  if (!heading) return;
  output.simulated = find_in(*heading, "source") == Value::word("model");
  if (GroupTotals::number_in(*heading, "version") != 1) {
    return output.flag(Completion::failed, "the flow report is not in format version 1");
  }
  const double promised = GroupTotals::number_in(*heading, "flows").value_or(0);
  if (!ended || promised != static_cast<double>(output.rows.size())) {
    return output.flag(Completion::incomplete,
                       fmt::format("the report has {} of {} flows{}", output.rows.size(), promised,
                                   ended ? "" : ", and no end line"));
  }

  std::map<std::string, GroupTotals> groups;
  for (const Values& row : output.rows) groups[row.at("group").text].add(row);
  for (const auto& [name, group] : groups) group.report(name, output.metrics);
  for (const char* name : {"wait_us", "settled"}) {
    if (const auto value = find_in(totals, name)) output.metrics.emplace(name, *value);
  }
}

}  // namespace ibccsweep
