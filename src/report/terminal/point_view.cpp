#include <algorithm>

#include "report/table.hpp"
#include "report/terminal/views.hpp"

namespace ibccsweep {
namespace {

Pairs pairs_of(const Values& values) {
  Pairs pairs;
  for (const auto& [name, value] : values) pairs.emplace_back(name, display(value));
  return pairs;
}

std::string files_in(const Path& directory) {
  Strings names;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator(directory, ignored)) {
    names.push_back(entry.path().filename());
  }
  std::ranges::sort(names);
  return fmt::format("{}/: {}", directory.string(), join_some(names, 12));
}

std::string describe(const Trial& trial, const Path& directory) {
  Pairs pairs;
  for (const auto& [name, value] : trial.metrics) {
    pairs.emplace_back(name, display(Value::of(value)));
  }
  if (!trial.reason.empty()) pairs.emplace_back("reason", trial.reason);
  if (trial.score) pairs.emplace_back("score", display(Value::of(*trial.score)));
  for (const std::string& constraint : trial.violations) {
    pairs.emplace_back("NOT FEASIBLE", constraint);
  }
  for (const auto& [expression, met] : trial.expectations) {
    pairs.emplace_back(met ? "met" : "NOT MET", expression);
  }
  constexpr std::size_t kMostFlows = 64;
  for (const FlowRate& flow :
       std::span(trial.flows).first(std::min(trial.flows.size(), kMostFlows))) {
    pairs.emplace_back("flow",
                       fmt::format("{}.{} {} -> {}: {} Gb/s", flow.workload, flow.group, flow.from,
                                   flow.to, display(Value::of(flow.gbps.count()))));
  }
  if (trial.flows.size() > kMostFlows) {
    pairs.emplace_back("flow",
                       fmt::format("and {} more; see --json", trial.flows.size() - kMostFlows));
  }
  for (const Mismatch& mismatch : trial.mismatches) pairs.emplace_back("mismatch", mismatch.text());
  for (const PortActivity& port : trial.hottest_ports) {
    pairs.emplace_back(
        "hot port",
        fmt::format("{} -> {}: xmit_wait {}, {} bytes sent, {} discarded", port.from, port.to,
                    port.xmit_wait == kSaturatedWait ? "saturated" : grouped(port.xmit_wait),
                    grouped(port.xmit_bytes), grouped(port.xmit_discards)));
  }
  for (const std::string& note : trial.notes) pairs.emplace_back("note", note);
  for (const std::string& warning : trial.warnings()) pairs.emplace_back("warning", warning);

  Strings timings;
  for (const Step& step : trial.steps) {
    timings.push_back(step.name + ' ' + format_duration(step.length));
  }
  pairs.emplace_back("started", trial.started);
  pairs.emplace_back("took", join(timings, ", "));
  pairs.emplace_back("files", files_in(directory / trial.directory()));
  return fmt::format("\nTrial {}, repeat {}: {} ({} fabric, {})\n{}", trial.number,
                     trial.slot.repeat, kStatuses[trial.status], kFabricKinds[trial.fabric],
                     trial.verified ? "settings verified" : "settings not verified",
                     to_text(pairs));
}

}  // namespace

std::string to_text(const PointView& view) {
  std::string text = printable(view.title) + '\n';
  for (std::size_t i = 0; i < view.trials.size(); ++i) {
    if (i == 0 || view.parameters[i] != view.parameters[i - 1]) {
      text += "\nParameters\n" + to_text(pairs_of(view.parameters[i]));
    }
    text += describe(*view.trials[i], view.directory);
  }
  return text;
}

}  // namespace ibccsweep
