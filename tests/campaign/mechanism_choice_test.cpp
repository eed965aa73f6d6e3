
#include "cc/registry/registry.hpp"
#include "tests/campaign/fixture.hpp"

namespace ibccsweep {
namespace {

using testing::HasSubstr;

TEST(MechanismChoice, GoesByTheOpenSmUnlessOneIsNamed) {
  const auto name = [](const MechanismClues& clues) {
    return choose_mechanism(clues).mechanism->name;
  };
  EXPECT_EQ(name({}), "standard");
  EXPECT_EQ(name({.of_base = &kNvidiaOpenSm}), "dcqcn");
  EXPECT_EQ(name({.of_base = &kNvidiaOpenSm, .sweeps_own_files = true}), "policy");
  EXPECT_EQ(name({.of_base = &kNvidiaOpenSm, .sends_own_mads = true}), "standard");
  EXPECT_EQ(name({.of_binary = &kUpstreamOpenSm, .of_base = &kNvidiaOpenSm}), "standard");
  for (const Mechanism* each : mechanisms()) {
    EXPECT_EQ(name({.named = each, .of_base = &kNvidiaOpenSm, .sweeps_own_files = true}),
              each->name);
    EXPECT_EQ(choose_mechanism({.named = each}).dialect, each->dialect);
  }
}

TEST(MechanismChoice, KnowsWhenOpenSmWouldIgnoreIt) {
  const Mechanism* standard = mechanism_named("standard");
  EXPECT_TRUE(choose_mechanism({.named = standard, .of_base = &kNvidiaOpenSm}).is_ignored);
  EXPECT_FALSE(
      choose_mechanism({.named = standard, .of_base = &kNvidiaOpenSm, .sends_own_mads = true})
          .is_ignored);
  EXPECT_TRUE(choose_mechanism({.named = mechanism_named("policy"), .of_binary = &kUpstreamOpenSm})
                  .is_ignored);
}

TEST(MechanismChoice, IsMadeByTheKeyOfACampaign) {
  EXPECT_TRUE(campaign_from("mechanism: DCQCN").sweep.fixed.contains("mark_min"));
  EXPECT_THAT(refusal([] { campaign_from("mechanism: dcqnc"); }), HasSubstr("dcqcn"));
  EXPECT_THAT(refusal([] { campaign_from("mechanism: dcqcn\nsweep: {threshold: [1]}"); }),
              HasSubstr("c.yaml:2:9: threshold belongs to the standard CC"));
  EXPECT_THAT(refusal([] { campaign_from("mechanism: standard", "mlnx_congestion_control 1\n"); }),
              HasSubstr("c.yaml:1:1: this is for NVIDIA's OpenSM"));
}

}  // namespace
}  // namespace ibccsweep
