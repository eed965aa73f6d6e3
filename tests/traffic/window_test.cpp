#include "traffic/window.hpp"

#include "tests/helpers.hpp"
#include "traffic/transport.hpp"
#include "workload/parsers/output.hpp"

namespace ibccsweep {
namespace {

using namespace std::chrono_literals;
using testing::DoubleNear;
using testing::Each;

constexpr Clock::time_point kStepStart{1h};
constexpr std::uint64_t kBytesPerMillisecondAtOneGbps = 125'000;

TEST(TrafficWindow, CountsOnlyWhatFallsWithin) {
  Window window({kStepStart, 100ms, 400ms}, 1, 5, [](bool) { return false; });
  for (auto time = 0ms; time < 700ms; ++time) {
    EXPECT_EQ(window.tick(kStepStart + time), time < 500ms);
    window.count(0, kBytesPerMillisecondAtOneGbps * (time < 100ms ? 9 : 2));
  }
  const FlowResult result = window.result(0, {});
  EXPECT_DOUBLE_EQ(result.gbps.value().count(), 2);
  const auto near = [](double rate) { return DoubleNear(rate, 1e-9); };
  EXPECT_THAT(result.series, ElementsAre(near(9), near(2), near(2), near(2), near(2)));
}

TEST(TrafficWindow, CanBeClosedEarlyAndKeepsItsSeriesShort) {
  bool stop = false;
  Window window({kStepStart, 0s, 1h, true}, 1, 50, [&](bool) { return stop; });
  for (auto time = 0ms; window.tick(kStepStart + time); stop = ++time >= 7s) {
    window.count(0, kBytesPerMillisecondAtOneGbps);
  }
  const FlowResult result = window.result(0, {});
  EXPECT_NEAR(result.gbps.value().count(), 1, 1e-9);
  EXPECT_EQ(result.interval, 160ms);
  EXPECT_EQ(result.series.size(), 43);
  EXPECT_THAT(result.series, Each(DoubleNear(1, 1e-9)));
}

TEST(TrafficWindow, KeepsTheProbeThatOutlastsIt) {
  Window window({kStepStart, 1ms, 200ms}, 1, 5, [](bool) { return false; });
  window.probe(0, kStepStart - 1s);  // in the warm-up
  for (auto time = 1ms; time <= 50ms; ++time) {
    window.tick(kStepStart + time);
    window.probe(0, window.now() - (time / 1ms * 1us));
  }
  window.tick(kStepStart + 351ms);
  window.probe(0, kStepStart + 51ms);
  const FlowResult result = window.result(0, {.probe = Probe::only});
  EXPECT_FALSE(result.gbps);
  EXPECT_DOUBLE_EQ(result.latency.value().median_us, 26);
  EXPECT_DOUBLE_EQ(result.latency.value().p99_us, 300'000);
}

TEST(FlowData, ShowsAWrongByteAMissingMessageAndAnotherFlows) {
  const FlowEnd end{.number = 3};
  std::vector<std::byte> message(4096);
  EXPECT_THROW(end.verify(message), Error);
  end.fill(message);
  EXPECT_NO_THROW(end.verify(message));
  EXPECT_THROW(FlowEnd{.number = 4}.verify(message), Error);
  message.back() ^= std::byte{2};
  EXPECT_THAT([&] { end.verify(message); }, testing::ThrowsMessage<Error>(HasSubstr("byte 4095")));
}

TEST(FlowReport, AveragesTheTimesOfTheFlowsThatHaveOne) {
  const FlowGroup group = FlowGroup::parse("name=io from=a to=b,c,d pause=1s");
  const std::string text =
      report_heading("verbs", 3, 1, 1s) +
      flow_line(group, 0, "a", "b", {.gbps = Gbps(1), .time = RoundTime{10, 70}}) + '\n' +
      flow_line(group, 0, "a", "c", {.gbps = Gbps(1), .time = RoundTime{30, 40}}) + '\n' +
      flow_line(group, 0, "a", "d", {.gbps = Gbps(0)}) + "\nend\n";
  const Values metrics = find_format("flows").parse(text).metrics;
  EXPECT_EQ(metrics.at("io_time_us").number, 20);
  EXPECT_EQ(metrics.at("io_p99_time_us").number, 70);
}

TEST(FlowReport, IsReadBackWholeOrNotAtAll) {
  const TrafficPlan plan{{FlowGroup::parse("name=cut from=a to=b,c pairing=in-steps"),
                          FlowGroup::parse("name=in from=b,c to=a")}};
  std::string text = report_heading("verbs", plan.flow_count(), plan.steps(), 1s);
  for (std::size_t step = 0; step < 2; ++step) {
    const double rate = step == 0 ? 10 : 30;
    text += flow_line(plan.groups[0], step, "a", "b", {Gbps(rate), Latency{rate, 99}, 1s, {1, 2}}) +
            '\n';
    text += flow_line(plan.groups[1], step, "b", "a", {Gbps(0)}) + '\n';
    text += flow_line(plan.groups[1], step, "c", "a", {Gbps(0)}) + '\n';
  }
  text += kReportEnd;

  Strings metrics;
  for (const auto& [name, value] : find_format("flows").parse(text).metrics) {
    metrics.push_back(name + '=' + value.text);
  }
  EXPECT_THAT(metrics,
              ElementsAre("cut_fairness=0.8", "cut_gbps=20", "cut_latency_us=30", "cut_min_gbps=10",
                          "cut_p99_latency_us=99", "in_fairness=0", "in_gbps=0", "in_min_gbps=0"));
  for (std::size_t size = 0; size < text.size() - 1; ++size) {
    EXPECT_NE(find_format("flows").parse(text.substr(0, size)).status, Completion::ok) << size;
  }
  EXPECT_EQ(find_format("flows").parse(replace_all(text, "gbps=30", "gbps=nan")).metrics.size(), 0);
}

}  // namespace
}  // namespace ibccsweep
