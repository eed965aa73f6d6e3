// Reads LinkTest's output. Its units change with the size of each number. Some versions repeat
// pairs and miscompute their averages, so the log is checked for consistency.

#include <algorithm>
#include <cmath>

#include "workload/parsers/columns.hpp"
#include "workload/parsers/formats.hpp"

namespace ibccsweep {
namespace {

/// The first `2.22 ms ( 7.03 GiB/s)` in `text`, as `latency_us` and `gbps`.
std::optional<Values> timing_in(std::string_view text) {
  static const Pattern timing(R"(^\s*([\d.]+) ([num]?)s\s*\(\s*([\d.]+) ([KMGT]?)i?B/s\))");
  const auto found = timing.search(text);
  if (!found) return std::nullopt;
  const auto step = [](std::string_view ladder, std::string_view prefix) {
    return static_cast<double>(prefix.empty() ? 0 : ladder.find(prefix));
  };
  const auto time = scaled(found->at(1), 1e6 / std::pow(1e3, step(" mun", found->at(2))));
  const auto rate = scaled(found->at(3), 8e-9 * std::pow(1024, step(" KMGT", found->at(4))));
  if (!time || !rate) return std::nullopt;
  return Values{{"latency_us", *time}, {"gbps", *rate}};
}

class LinktestReader {
 public:
  explicit LinktestReader(BenchmarkOutput& output) : output_(output) {}

  void read(std::string_view line) {
    static const Pattern step(R"( for step\s+(\d+):)");
    static const Pattern pair(R"(^(\d+)\s*->\s*(\d+):(.*))");
    static const Pattern summary(R"(^(?:Parallel Results for step.*?\s)?avg:(.*))");
    static const Pattern result(R"(^RESULT:\s*(Min|Max|Avg) Time:(.*))");
    static const Pattern bisection(R"(^Aggregated Results:.*bisection bw:\s*(\S+ \S+)$)");
    if (const auto found = step.search(line)) step_ = scaled(found->at(1)).value_or(Value());

    if (const auto ends = pair.search(line)) {
      read_pair(line, *ends);
    } else if (const auto average = summary.search(line)) {
      add_row(line, average->at(1), {});
    } else if (const auto total = result.search(line)) {
      read_result(line, total->at(1), total->at(2));
    } else if (const auto whole = bisection.search(line); whole && !output_.rows.empty()) {
      const auto rate = timing_in(fmt::format("0 s ({})", whole->at(1)));
      if (rate) {
        output_.metrics["bisection_gbps"] = output_.rows.back()["bisection_gbps"] =
            rate->at("gbps");
      }
    } else if (line.find("infe") != std::string_view::npos) {
      output_.warn("LinkTest printed an infinite interim average or time estimate");
    }
  }

  void finish() {
    if (!repeats_.empty()) {
      output_.flag(Completion::failed, fmt::format("{} repeated, so others were never measured: {}",
                                                   counted(repeats_.size(), "pair is", "pairs are"),
                                                   join_some(describe_repeats(), 40, "; ")));
    }
    if (running_) output_.flag(Completion::incomplete, "the output ends before its RESULT lines");
  }

 private:
  void add_row(std::string_view line, std::string_view timing, Values labels) {
    auto row = timing_in(timing);
    running_ = true;
    if (!row) return flag_broken_row(line, output_);
    row->merge(labels);
    row->emplace("step", step_);
    output_.rows.push_back(std::move(*row));
  }

  void read_pair(std::string_view line, const Pattern::Groups& ends) {
    add_row(
        line, ends[3],
        {{"from", scaled(ends[1]).value_or(Value())}, {"to", scaled(ends[2]).value_or(Value())}});
    const std::string name = fmt::format("{}->{}", ends[1], ends[2]);
    Strings& steps = steps_[name];
    steps.push_back(step_.text);
    if (steps.size() > 1) repeats_[name] = steps;
  }

  void read_result(std::string_view line, std::string_view which, std::string_view text) {
    const auto timing = timing_in(text);
    if (!timing) return flag_broken_row(line, output_);
    times_[std::string(which)] = timing->at("latency_us").number.value_or(0);
    if (which != "Avg") return;

    for (const auto& [name, value] : *timing) output_.metrics[name] = value;
    const double average = times_["Avg"];
    const double least = find_in(times_, "Min").value_or(average);
    const double most = find_in(times_, "Max").value_or(average);
    if (average < least || average > most) {
      output_.flag(Completion::failed,
                   fmt::format("the average of {:g} us is impossible: it lies outside the minimum "
                               "of {:g} and the maximum of {:g}",
                               average, least, most));
    }
    // The next iteration measures every pair anew.
    steps_.clear();
    times_.clear();
    running_ = false;
  }

  [[nodiscard]] Strings describe_repeats() const {
    Strings texts;
    for (const auto& [name, steps] : repeats_) {
      texts.push_back(fmt::format("{} in steps {}", name, join_some(steps, 10)));
    }
    return texts;
  }

  BenchmarkOutput& output_;
  Value step_ = Value::of(0);
  std::map<std::string, Strings> steps_;  ///< in which each pair was measured
  std::map<std::string, Strings> repeats_;
  std::map<std::string, double> times_;
  bool running_ = false;
};

}  // namespace

void read_linktest(const Lines& lines, const ParserOptions& /*options*/, BenchmarkOutput& output) {
  LinktestReader reader(output);
  for (const auto line : lines) reader.read(line);
  reader.finish();
}

}  // namespace ibccsweep
