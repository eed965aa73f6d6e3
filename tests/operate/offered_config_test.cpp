#include "operate/site/offered_config.hpp"

#include "cc/registry/registry.hpp"
#include "tests/helpers.hpp"

namespace ibccsweep {
namespace {

std::string verdict_on_offer(const Scratch& scratch, std::string_view bytes) {
  return refusal([&] {
    const OfferedConfig offered(scratch.write("tuned.conf", bytes),
                                usual_mechanism(kUpstreamOpenSm));
    offered.require_whole_cc();
    if (const auto edit = offered.describe_edit()) throw InputError(*edit);
  });
}

TEST(OfferedConfig, IsRefusedWhereverItIsCutOff) {
  const Scratch scratch;
  const std::string text = Provenance{"results", "measured", "base"}.added_to(
      "sm_priority 5\ncongestion_control TRUE\ncc_cct 0:0,0:1,0:2\nlmc "
      "1\ncc_sw_cong_setting_threshold 12\n");
  EXPECT_EQ(verdict_on_offer(scratch, text), "<accepted>");
  EXPECT_EQ(verdict_on_offer(scratch, replace_all(text, "\n", "\r\n") + "# a note\r\n"),
            "<accepted>");
  for (std::size_t length = 0; length + 1 < text.size(); ++length) {
    EXPECT_NE(verdict_on_offer(scratch, text.substr(0, length)), "<accepted>") << length;
  }
  EXPECT_THAT(verdict_on_offer(scratch, replace_all(text, "threshold 12", "threshold 11")),
              HasSubstr("changed since it was judged"));
}

TEST(OfferedConfig, WrittenByHandMustSayPlainlyWhatItWants) {
  const Scratch scratch;
  for (const auto& [text, reason] : std::map<std::string, std::string>{
           {"congestion_control TRUE\ncc_cct 0:0,0:1\n", "<accepted>"},
           {"mlnx_congestion_control 1", "<accepted>"},
           {"congestion_control true\ncc_cct 0:0,0:1\n", "as FALSE"},
           {"Congestion_Control TRUE\ncc_cct 0:0,0:1\n", "OpenSM ignores"},
           {"congestion_control TRUE\ncc_sw_cong_setting_threshold 16\ncc_cct 0:0,0:1\n",
            "acts as 0"},
           {"congestion_control TRUE\n", "no line for cc_cct"},
           {"congestion_control TRUE\ncc_cct 0:0,0:1", "may be cut off"},
           {"mlnx_congestion_control 2\n", "names no congestion_control_policy_file"}}) {
    EXPECT_THAT(verdict_on_offer(scratch, text), HasSubstr(reason)) << text;
  }
}

}  // namespace
}  // namespace ibccsweep
