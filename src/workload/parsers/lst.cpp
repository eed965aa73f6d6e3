// Reads the output of `lst stat`, of Lustre's LNet self-test. Its Avg is over a group's nodes.

#include <numeric>

#include "workload/parsers/columns.hpp"
#include "workload/parsers/formats.hpp"

namespace ibccsweep {
namespace {

double lst_factor(std::string_view unit, const ParserOptions& options, BenchmarkOutput& output) {
  if (unit == "MiB/s") return kFromMebibytes;
  if (!options.megabyte) {
    output.warn(
        "MB/s was read as 2^20 bytes a second, as lst meant it before Lustre 2.8.57; if you ran "
        "lst stat --mbs, set megabyte to decimal");
  }
  return options.megabyte == Megabyte::decimal ? kFromMegabytes : kFromMebibytes;
}

/// One row for each Bandwidth block, with `read_gbps` and `write_gbps`.
void read_samples(const Lines& lines, const ParserOptions& options, BenchmarkOutput& output) {
  static const Pattern block(R"(^\[LNet (Rates|Bandwidth) of (.+)\]$)");
  static const Pattern rate(
      R"(^\[([RW])\]\s+Avg:\s*(\S+)\s+(Mi?B/s)(?:\s+M(?:in|ax):\s*\S+\s+Mi?B/s)*$)");
  std::map<std::string, double> counts;
  bool in_bandwidth = false;
  for (const auto line : lines) {
    if (const auto found = block.search(line)) {
      in_bandwidth = found->at(1) == "Bandwidth";
      const std::string group = slug(found->at(2));
      if (in_bandwidth) {
        output.rows.push_back(
            {{"group", Value::word(group)}, {"sample", Value::of(++counts[group])}});
      }
    } else if (line.starts_with("[LNet") ||
               (in_bandwidth && (line.starts_with("[R") || line.starts_with("[W")))) {
      const auto parts = rate.search(line);
      const auto value = parts && in_bandwidth
                             ? scaled(parts->at(2), lst_factor(parts->at(3), options, output))
                             : std::nullopt;
      if (value) {
        output.rows.back()[parts->at(1) == "R" ? "read_gbps" : "write_gbps"] = *value;
      } else {
        flag_broken_row(line, output);
      }
    }
  }
}

void average_samples(const std::string& group, std::span<const Values* const> samples,
                     const ParserOptions& options, BenchmarkOutput& output) {
  const std::size_t warmup = options.warmup.value_or(samples.size() > 1 ? 1 : 0);
  if (samples.size() <= warmup) {
    return output.flag(
        Completion::incomplete,
        fmt::format("{} has no sample after the warm-up, which skips {}", group, warmup));
  }
  for (const char* column : {"read_gbps", "write_gbps"}) {
    std::vector<double> rates;
    for (const Values* sample : samples) {
      if (const auto rate = find_in(*sample, column)) rates.push_back(rate->number.value_or(0));
    }
    // With --read or --write, all samples lack one direction. A lone sample is more likely cut off.
    if (rates.empty() && samples.size() > 1) continue;
    if (rates.size() < samples.size()) {
      return output.flag(Completion::incomplete, fmt::format("a sample of {} is cut off", group));
    }
    const auto kept = std::span(rates).subspan(warmup);
    const auto mean = scaled(format_number(std::accumulate(kept.begin(), kept.end(), 0.0)),
                             1 / static_cast<double>(kept.size()));
    if (mean) output.metrics[fmt::format("{}_{}", group, column)] = *mean;
  }
}

}  // namespace

void read_lst(const Lines& lines, const ParserOptions& options, BenchmarkOutput& output) {
  // A failed data check shows in `lst show_error`, as brw errors and as a node with errors.
  static const Pattern error(R"(^(?:Failed to|No session exists|Can't |Total [1-9]\d* error nodes))"
                             R"(|\[Session [1-9]\d* brw errors)");
  flag_lines(lines, error, output);
  read_samples(lines, options, output);
  std::map<std::string, std::vector<const Values*>> groups;
  for (const Values& row : output.rows) groups[row.at("group").text].push_back(&row);
  for (const auto& [group, samples] : groups) average_samples(group, samples, options, output);
}

}  // namespace ibccsweep
