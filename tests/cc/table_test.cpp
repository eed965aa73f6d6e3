#include "cc/table.hpp"

#include <algorithm>

#include "cc/curve.hpp"
#include "cc/mask.hpp"
#include "cc/standard/parts.hpp"
#include "tests/helpers.hpp"

namespace ibccsweep::standard {
namespace {

TEST(Table, TheStudyTablesFollowTheirFormula) {
  const auto entry = [](const char* name, std::size_t i) {
    return preset_table(name).value().entries.at(i).text();
  };
  EXPECT_EQ(entry("mellanox-default", 16), "0:0");
  EXPECT_EQ(entry("mellanox-default", 17), "0:1");
  EXPECT_EQ(entry("mellanox-default", 127), "0:57");
  EXPECT_EQ(entry("mellanox-llnl", 127), "0:30");
  EXPECT_EQ(entry("simula-optimal", 127), "3:46");
  EXPECT_EQ(entry("simula-llnl", 127), "3:24");
  EXPECT_EQ(entry("linear", 127), "0:127");
}

TEST(Curve, TakesTheFinestShiftThatFits) {
  EXPECT_EQ(curve_table(Curve::quadratic, delay_for_rate(0.05), 128).entries.back().text(),
            "3:152");
  EXPECT_EQ(curve_table(Curve::linear, 2047, 128).entries.back().text(), "3:16376");
  EXPECT_EQ(curve_table(Curve::linear, 2048, 128).entries.back().text(), "2:8192");
  EXPECT_EQ(curve_table(Curve::linear, 16383, 128).entries.back().text(), "0:16383");
  EXPECT_THAT(refusal([] { return curve_table(Curve::linear, 16384, 128); }),
              HasSubstr("at most 16383"));
  EXPECT_THAT(refusal([] { return curve_table(Curve::linear, 0.1, 128); }),
              HasSubstr("would slow nothing"));
}

TEST(Curve, HasItsShape) {
  EXPECT_EQ(curve_table(Curve::linear, 8, 3).text(), "3:0,3:32,3:64");
  EXPECT_EQ(curve_table(Curve::quadratic, 8, 3).text(), "3:0,3:16,3:64");
  EXPECT_EQ(curve_table(Curve::exponential, 7, 4).text(),
            "3:0,3:8,3:24,3:56");  // rates 1, 1/2, 1/4, 1/8
}

TEST(Curve, RisesAndNeverPassesItsLimit) {
  for (const Curve curve : {Curve::linear, Curve::quadratic, Curve::exponential}) {
    for (const double longest : {0.2, 1.0, 61.03, 5000.5}) {
      const CongestionTable table = curve_table(curve, longest, 128);
      EXPECT_TRUE(std::ranges::is_sorted(table.entries, {}, &TableEntry::delay));
      EXPECT_LE(table.entries.back().delay(), longest);
      EXPECT_EQ(CongestionTable::parse(table.text()), table);
    }
  }
}

TEST(Mask, HasOneSpelling) {
  const auto respell = [](const char* text) {
    return format_mask(parse_mask("mask", text, 254), 254);
  };
  EXPECT_EQ(respell("40, 1-20,21-36"), "1-36,40");
  EXPECT_EQ(respell("0x1ffffffffe"), "1-36");
  EXPECT_EQ(respell("0-254"), "all");
  EXPECT_EQ(respell("None"), "none");
  EXPECT_THAT(refusal([&] { return respell("9-3"); }), HasSubstr("backwards"));
  EXPECT_THAT(refusal([&] { return respell("255"); }), HasSubstr("out of range"));
}

TEST(Settings, CompleteZeroesWhatTheMapsLeaveOut) {
  Settings settings{.switches = {.threshold = 9, .marking_rate = 5},
                    .switch_map = switch_field::kThreshold,
                    .level_map = 2};
  settings.adapters.levels.fill({.ccti_timer = 7});
  const Settings whole = settings.complete();
  EXPECT_EQ(whole.switches, (SwitchSetting{.threshold = 9}));
  EXPECT_EQ(whole.adapters.levels[0].ccti_timer, 0);
  EXPECT_EQ(whole.adapters.levels[1].ccti_timer, 7);
  EXPECT_EQ(whole.level_map, 0xffff);
}

TEST(Agreement, LeavesOutWhatDiffersBetweenDevices) {
  const Settings one{.switches = {.threshold = 9, .marking_rate = 5}};
  const Settings other{.switches = {.threshold = 9, .marking_rate = 6}};
  const std::vector switches{state_of(one).switches, state_of(other).switches};
  const std::vector adapters(1, state_of(Settings()).adapters);
  const Values values = protocol().agreed_values(switches, adapters);
  EXPECT_EQ(values.at("threshold").text, "9");
  EXPECT_EQ(values.at("cct").text, "none");
  EXPECT_EQ(values.at("ccti_timer_sl3").text, "0");
  EXPECT_FALSE(values.contains("marking_rate"));
}

}  // namespace
}  // namespace ibccsweep::standard
