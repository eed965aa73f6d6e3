#include "operate/tune/storage_level.hpp"

#include "tests/helpers.hpp"
#include "tests/property.hpp"
#include "workload/qos_options.hpp"

namespace ibccsweep::tuning {
namespace {

using testing::HasSubstr;

ConfigFile config_with(const std::string& text) {
  return ConfigFile(make_source("opensm.conf", text));
}

StorageLevel plan_for(const std::string& config, const std::string& policy = "",
                      const std::set<unsigned>& taken = {}) {
  return StorageLevel::plan(config_with(config), policy, {Guid{5}, Guid{6}}, taken);
}

TEST(StorageLevel, KeepsTheSitesPolicyAndAvoidsItsLevels) {
  const std::string own =
      "qos-ulps\r\n default : 0 # any : 3\r\n ipoib, pkey 0x7fff : "
      "1\r\nend-qos-ulps\r\nqos-levels\n qos-level\n sl: 0x2\n";
  const StorageLevel plan = plan_for("qos TRUE\n", own);
  EXPECT_EQ(plan.level, 3);
  EXPECT_TRUE(plan.options.empty());
  EXPECT_TRUE(plan.policy.ends_with(own));
  EXPECT_EQ(StorageRule::in(plan.policy), (StorageRule{3, {Guid{5}, Guid{6}}}));
  EXPECT_EQ(StorageRule::in("qos-ulps\n any, target-port-guid 0x5 : 1\nend-qos-ulps\n"),
            std::nullopt);
}

TEST(StorageLevel, OverridesTablesThatTurningQosOnWouldWake) {
  const StorageLevel plan =
      plan_for("qos FALSE\nmax_op_vls 2\nqos_swe_sl2vl 0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0\n");
  EXPECT_THAT(plan.options,
              testing::Contains(Option{"qos_swe_sl2vl", "0,1,0,1,0,1,0,1,0,1,0,1,0,1,0,1"}));
}

TEST(StorageLevel, IsRefusedIfTheSitesPolicyHasARuleForStorage) {
  EXPECT_THROW(plan_for("qos TRUE\n", "any, target-port-guid 0x0006 : 2\n"), Error);
  EXPECT_NO_THROW(plan_for("qos TRUE\n", "any, target-port-guid 0x60 : 2 # not 0x6\n"));
}

TEST(StorageLevel, IsRefusedWhereThereIsNoLaneOrRoutingNeedsIt) {
  for (const auto& [config, cause] : {std::pair("max_op_vls 1\n", "no SL is free"),
                                      {"routing_engine dfsssp\n", "deadlock"},
                                      {"ar_sl_mask 0x0001\n", "routed like SL 0"}}) {
    EXPECT_THAT([&text = config] { plan_for(text); },
                testing::ThrowsMessage<Error>(HasSubstr(cause)));
  }
}

TEST(StorageLevel, GetsALaneOfItsOwnThatMaySendAndMovesNoOtherLevel) {
  for_all(200, [] {
    Strings map;
    while (map.size() < 16) {
      map.push_back(std::to_string(map.empty() ? 0 : pick(0, 1) * pick(0, 7)));
    }
    const unsigned code = pick(3, 4);
    const unsigned lanes = 1U << (code - 1);
    const std::string text =
        fmt::format("qos TRUE\nmax_op_vls {}\nqos_sl2vl {}\nqos_vlarb_low 0:32,{}:8\n", code,
                    join(map, ","), pick(1, 3));
    const unsigned taken = pick(0, 15);
    const StorageLevel plan = plan_for(text, "", {taken});
    const auto before = service_levels_under(config_with(text), {}).switches.value();
    const auto after = service_levels_under(config_with(text), plan.options).switches.value();
    const unsigned lane = after.lane_of_level.at(plan.level) % lanes;
    RC_ASSERT(lane != 0U && lane != after.lane_of_level.at(taken) % lanes);
    RC_ASSERT(std::ranges::any_of(after.low, [&](const model::LaneWeight& entry) {
      return entry.lane % lanes == lane && entry.weight > 0;
    }));
    for (unsigned level = 0; level < 16; ++level) {
      RC_ASSERT(level == plan.level ||
                after.lane_of_level.at(level) == before.lane_of_level.at(level));
    }
  });
}

}  // namespace
}  // namespace ibccsweep::tuning
