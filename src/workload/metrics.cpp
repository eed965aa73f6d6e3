#include "workload/metrics.hpp"

#include "model/assumptions.hpp"
#include "workload/output_text.hpp"

namespace ibccsweep {
namespace {

void add_metric(Values& metrics, const std::string& name, const Value& value) {
  if (!metrics.emplace(name, value).second) {
    throw Error("two metrics are called {}; rename one", name);
  }
}

Value match_metric(const MetricPattern& metric, const OutputText& text,
                   const std::string& workload) {
  std::optional<std::string> match;
  try {
    match = text.last_match(metric.pattern);
  } catch (const Error& error) {
    throw Error("{}: {}", metric.name, error.what());
  }
  if (!match) {
    throw Error("{}: nothing in the output of {} matches {}", metric.name, workload,
                printable(metric.source));
  }
  if (const auto number = to_number(*match)) return Value::of(*number);
  throw Error("{}: \"{}\" in the output of {} is not a number", metric.name, last_line(*match),
              workload);
}

/// A parser needs the whole output in memory, so its size is limited. A report of flows may be 16
/// times as long, because the number of flows is limited already.
std::string text_to_parse(const Workload& workload, const OutputText& text) {
  const std::uint64_t most = SourceFile::kMaxBytes * (workload.has_flows() ? 16 : 1);
  if (text.size() > most) {
    throw Error(
        "the output of {} has {} MiB, and a parser takes {} MiB; have the workload print less, or "
        "read its output with the patterns under `metrics`, which have no limit",
        workload.name, text.size() >> 20, most >> 20);
  }
  return text.part(0, text.size());
}

/// Adds what the packet model's series tell of how the flow came to its rate.
void add_course(const Values& row, FlowRate& flow) {
  const auto field = [&](const char* name) { return find_in(row, name).value_or(Value()); };
  const Value throttlings = field("series_ccti");
  flow.throttling = to_number(split(throttlings.text, ',').back());
  const Value series = field("series_gbps");
  const auto rates = split(series.text, ',');
  const auto risen = std::ranges::find_if(
      rates, [&](std::string_view rate) { return to_number(rate) >= 0.75 * flow.gbps.count(); });
  if (risen == rates.end()) return;
  flow.rise_time = Seconds(field("interval_s").number.value_or(0)) * (1 + (risen - rates.begin()));
}

/// Only the slowest 1,000 flows go into the index, because it is held in memory. The stored output
/// has them all.
void keep_flows(const Workload& workload, const std::vector<Values>& rows,
                std::vector<FlowRate>& kept) {
  constexpr std::size_t kMostFlows = 1000;
  std::vector<FlowRate> flows;
  for (const Values& row : rows) {
    const auto field = [&](const char* name) { return find_in(row, name).value_or(Value()); };
    if (const auto rate = field("gbps").number) {
      const auto step = static_cast<unsigned>(std::min(field("step").number.value_or(1), 1e9));
      flows.push_back({workload.name, field("group").text, step, field("from").text,
                       field("to").text, Gbps(*rate)});
      if (row.contains("series_ccti")) add_course(row, flows.back());
    }
  }
  if (flows.size() > kMostFlows) {
    std::ranges::stable_sort(flows, {}, &FlowRate::gbps);
    flows.resize(kMostFlows);
  }
  kept.insert(kept.end(), flows.begin(), flows.end());
}

}  // namespace

Path output_file(const Workload& workload, const Path& directory, std::string_view stream) {
  return directory / fmt::format("{}.{}", workload.name, stream);
}

void add_reported_bytes(std::string_view report, Seconds window, BytesByHost& bytes) {
  const BenchmarkOutput output = find_format("flows").parse(report, {});
  if (output.status != Completion::ok) return;
  for (const Values& row : output.rows) {
    const double gbps = find_in(row, "gbps").value_or(Value()).number.value_or(0);
    // An MPI library may carry out a collective in a way that has this host send less.
    const double share = find_in(row, "least_share").value_or(Value()).number.value_or(1);
    bytes[row.at("from").text] += Gbps(gbps * share).bytes_in(window);
  }
}

void read_metrics(const Workload& workload, const Path& directory, Readings& readings) {
  auto& [metrics, flows, warnings, unsettled] = readings;
  if (workload.metrics.empty() && workload.parser == nullptr) return;
  const OutputText text(output_file(workload, directory, "err"),
                        output_file(workload, directory, "out"));

  if (workload.alongside && !workload.has_flows() && workload.parser != nullptr &&
      text.size() == 0) {
    return warnings.push_back(workload.name + " never ran to its end, so it has no metrics");
  }

  for (const MetricPattern& metric : workload.metrics) {
    add_metric(metrics, metric.name, match_metric(metric, text, workload.name));
  }
  if (workload.parser == nullptr) return;

  const BenchmarkOutput output =
      workload.parser->parse(text_to_parse(workload, text), workload.parser_options);
  if (output.status != Completion::ok) {
    throw Error("the output of {} is {}: {}", workload.name,
                output.status == Completion::failed ? "that of a failure" : "incomplete",
                join_some(output.problems, 2, "; "));
  }
  for (const auto& [name, value] : output.metrics) {
    add_metric(metrics, workload.name + '_' + name, value);
  }
  if (workload.has_flows()) {
    for (const std::string& name : workload.metric_names(false)) {
      if (!metrics.contains(name)) throw Error("the output of {} lacks {}", workload.name, name);
    }
    keep_flows(workload, output.rows, flows);
  }
  const bool is_unsettled = find_in(output.metrics, "settled") == Value::of(0);
  if (is_unsettled) unsettled.push_back(workload.name);
  for (const std::string& warning : output.warnings) {
    // The model's report also says so in words, which a trial need not keep beside the fact.
    if (is_unsettled && warning == kUnsettledWarning) continue;
    warnings.push_back(workload.name + ": " + warning);
  }
}

}  // namespace ibccsweep
