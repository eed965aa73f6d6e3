#include "sweep/checks/crossing.hpp"

#include "sweep/checks/preflight.hpp"
#include "tests/helpers.hpp"

namespace ibccsweep {
namespace {

PortBytes counting(std::map<std::string, std::uint64_t> bytes) {
  return [bytes = std::move(bytes)](const std::string& host) { return find_in(bytes, host); };
}

TEST(Crossing, AReportGivesEachSendersBytes) {
  const std::string report =
      "ibccsweep-flows version=1 source=mpi flows=3 steps=2 warmup_s=1\n"
      "flow group=a step=1 from=h1 to=h2 sl=0 bytes=8 gbps=8\n"
      "flow group=a step=2 from=h1 to=h3 sl=0 bytes=8 gbps=16\n"
      "flow group=b step=1 from=h2 to=h3 sl=0 latency_us=2\n";
  BytesByHost bytes;
  add_reported_bytes(report, Seconds(2), bytes);
  EXPECT_THAT(bytes, IsEmpty());
  add_reported_bytes(report + "end\n", Seconds(2), bytes);
  EXPECT_EQ(bytes, (BytesByHost{{"h1", 6e9}, {"h2", 0}}));
}

TEST(Crossing, ALibrarysCollectiveNeedShowOnlyWhatEveryAlgorithmSends) {
  BytesByHost bytes;
  add_reported_bytes(
      "ibccsweep-flows version=1 source=mpi flows=1 steps=1 warmup_s=1\n"
      "flow group=a step=1 from=h1 to=h2 sl=0 bytes=8 gbps=8 least_share=0.25\nend\n",
      Seconds(2), bytes);
  EXPECT_EQ(bytes, (BytesByHost{{"h1", 5e8}}));
}

TEST(Crossing, EverySenderMustShowInItsOwnCounters) {
  const BytesByHost reported{{"h1", 1000}, {"h2", 1000}, {"idle", 0}};
  const Crossing sound = check_crossing(reported, counting({{"h1", 900}, {"h2", 5000}}));
  EXPECT_EQ(sound.failure + sound.doubt, "");
  // One of two rails is on another subnet.
  EXPECT_THAT(check_crossing(reported, counting({{"h1", 520}, {"h2", 5000}})).failure,
              HasSubstr(": h1 reports 1,000 bytes, and its ports sent 520. "));
  const Crossing unknown = check_crossing(reported, counting({{"h1", 1000}}));
  EXPECT_EQ(unknown.failure, "");
  EXPECT_THAT(unknown.doubt, HasSubstr("traffic of h2 crossed"));
}

TEST(Crossing, ACommandIsSuspectOnlyIfAllOfSeveralHostsWereQuiet) {
  const PortBytes counted = counting({{"h1", 900}, {"h2", 900}, {"h3", 1 << 20}});
  EXPECT_TRUE(sent_next_to_nothing({"h1", "h2"}, counted));
  EXPECT_FALSE(sent_next_to_nothing({"h1", "h3"}, counted));
  EXPECT_FALSE(sent_next_to_nothing({"h1", "unread"}, counted));
  EXPECT_FALSE(sent_next_to_nothing({"h1"}, counted));
}

TEST(Memlock, TheWorstHostDecides) {
  const auto judge = [](const std::string& second_host) {
    return judge_memlock(
        "motd\nibccsweep-memlock h1 unlimited 0\n1: ibccsweep-memlock h2 " + second_host + "\n",
        "w", 1 << 20, 64 << 20);
  };
  EXPECT_EQ(judge("65536 0000000000000000").verdict, Verdict::ok);
  EXPECT_EQ(judge("8192 0000000000000000").verdict, Verdict::warning);
  EXPECT_EQ(judge("8192 000001ffffffffff").verdict, Verdict::ok);
  EXPECT_EQ(judge("64 000001ffffffffff").verdict, Verdict::warning);
  EXPECT_EQ(judge("64 0000000000000000").verdict, Verdict::failure);
  EXPECT_THAT(judge("64").text, HasSubstr("of w on h2 is 64 KiB, and its flows need 1,024 KiB"));
}

}  // namespace
}  // namespace ibccsweep
