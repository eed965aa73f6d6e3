#include "cc/congestion_log.hpp"

#include "cc/dcqcn/parts.hpp"
#include "tests/helpers.hpp"
#include "tests/property.hpp"

namespace ibccsweep {
namespace {

TEST(CongestionLog, OnlyThatOfASwitchHasPorts) {
  for_all(100, [] {
    CongestionLog log{pick(CongestionLog::kMostEvents)};
    log.ports.set(pick(1, 254));
    const bool is_switch = pick(1) == 1;
    Mad mad;
    log.encode(mad, is_switch);
    RC_ASSERT(CongestionLog::decode(mad).events == log.events);
    RC_ASSERT(CongestionLog::decode(mad).ports == (is_switch ? log.ports : PortMask()));
  });
}

TEST(MarkCounts, AreReadFromIbdiagnetsFileByTheirColumnsNames) {
  const auto read = [](const std::string& rows) {
    return dcqcn::read_adapter_statistics(
        make_source("dump",
                    "START_CC_HCA_STATISTICS_QUERY\nNodeGUID,PortGUID,cnp_ignored,cnp_handled,"
                    "marked_packets\n" +
                        rows + "END_CC_HCA_STATISTICS_QUERY\n"));
  };
  const MarkCounters counters = read("0x2,0x3,1,20,300\n0x4,0x5,N/A,N/A,N/A\n");
  ASSERT_EQ(counters.size(), 1U);
  EXPECT_EQ(counters.at(Guid{3}).notices, 20U);
  EXPECT_EQ(counters.at(Guid{3}).marked_packets, 300U);
  EXPECT_THAT(refusal([&] { return read(""); }), HasSubstr("has no counters"));
}

TEST(MarkCounts, TellNothingIfTheyWereCleared) {
  EXPECT_EQ(MarkCounts::between(MarkCounts{5, 7}, MarkCounts{6, 10}).value_or(MarkCounts()).notices,
            3U);
  EXPECT_FALSE(MarkCounts::between(MarkCounts{5, 7}, MarkCounts{6, 0}));
  EXPECT_FALSE(MarkCounts::between(std::nullopt, MarkCounts{6, 0}));
}

}  // namespace
}  // namespace ibccsweep
