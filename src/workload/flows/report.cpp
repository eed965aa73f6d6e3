#include "workload/flows/report.hpp"

#include <algorithm>
#include <iterator>
#include <numeric>

namespace ibccsweep {

Latency Latency::of(std::vector<float> microseconds) {
  std::ranges::sort(microseconds);
  const auto percentile = [&](std::size_t percent) {
    return microseconds.at((((microseconds.size() * percent) + 99) / 100) - 1);
  };
  return {percentile(50), percentile(99)};
}

RoundTime RoundTime::of(std::vector<float> microseconds) {
  const double mean = std::accumulate(microseconds.begin(), microseconds.end(), 0.0) /
                      static_cast<double>(microseconds.size());
  return {mean, Latency::of(std::move(microseconds)).p99_us};
}

std::size_t series_length(std::size_t flows) {
  constexpr std::size_t kAllSamples = 200'000;
  return std::clamp<std::size_t>(kAllSamples / std::max<std::size_t>(flows, 1), 2, 50);
}

std::string report_heading(std::string_view source, std::size_t flows, std::size_t steps,
                           Seconds warmup_each) {
  return fmt::format("ibccsweep-flows version=1 source={} flows={} steps={} warmup_s={:g}\n",
                     source, flows, steps, warmup_each.count());
}

std::string flow_line(const FlowGroup& group, std::size_t step, std::string_view from,
                      std::string_view to, const FlowResult& result) {
  std::string line = fmt::format("flow group={} step={} from={} to={} sl={}", group.name, step + 1,
                                 from, to, group.shape.service_level);
  if (result.gbps) {
    line += fmt::format(" bytes={} gbps={:.6g}", group.shape.message_bytes, result.gbps->count());
  }
  if (result.latency) {
    line += fmt::format(" latency_us={:.5g} p99_latency_us={:.5g}", result.latency->median_us,
                        result.latency->p99_us);
  }
  if (result.time) {
    line += fmt::format(" time_us={:.6g} p99_time_us={:.6g}", result.time->mean_us,
                        result.time->p99_us);
  }
  if (!result.series.empty()) {
    line += fmt::format(" interval_s={:g}", result.interval.count());
    line += series_field("series_gbps", result.series);
  }
  return line;
}

std::string series_field(std::string_view name, const std::vector<double>& values) {
  std::string field = fmt::format(" {}", name);
  for (char before = '='; const double value : values) {
    fmt::format_to(std::back_inserter(field), "{}{:.4g}", std::exchange(before, ','), value);
  }
  return field;
}

}  // namespace ibccsweep
