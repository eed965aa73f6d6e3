#include "fabric/mad/subnet.hpp"
#include "tests/helpers.hpp"

namespace ibccsweep {
namespace {

/// The PortInfo of a 4x link. `second` is the byte that holds the active, supported and enabled
/// speeds from XDR on.
Mad port_info_at(unsigned speed, unsigned extended, unsigned second) {
  Mad info;
  info.put(Mad::kData + 31, 1, 2);
  info.put(Mad::kData + 35, 1, speed << 4);
  info.put(Mad::kData + 62, 1, extended << 4);
  info.put(Mad::kData + 56, 1, second);
  return info;
}

std::string rate_text(const Mad& info, unsigned mask = 0xc000, unsigned second_mask = 0x0800) {
  Mad capabilities;
  capabilities.put(Mad::kData + 20, 4, mask);
  capabilities.put(Mad::kData + 60, 2, second_mask);
  const auto rate = active_rate(info, capabilities);
  return rate ? rate->text() : "unknown";
}

TEST(ActiveRate, ComesFromTheNewestFieldThatIsSet) {
  EXPECT_EQ(rate_text(port_info_at(1, 0, 0)), "4xSDR");
  EXPECT_EQ(rate_text(port_info_at(4, 0, 0)), "4xQDR");
  EXPECT_EQ(rate_text(port_info_at(4, 1, 0)), "4xFDR");
  EXPECT_EQ(rate_text(port_info_at(4, 8, 0x09)), "4xNDR");  // XDR is only supported and enabled
  EXPECT_EQ(rate_text(port_info_at(4, 8, 0x29)), "4xXDR");
  EXPECT_EQ(rate_text(port_info_at(0, 0, 0x20)), "4xXDR");
}

TEST(ActiveRate, IgnoresXdrsFieldWithoutTheCapability) {
  EXPECT_EQ(rate_text(port_info_at(4, 4, 0x20), 0xc000, 0), "4xHDR");
  EXPECT_EQ(rate_text(port_info_at(4, 4, 0x20), 0x4000), "4xHDR");
}

TEST(ActiveRate, IsUnknownForASpeedWithoutAName) {
  EXPECT_EQ(rate_text(port_info_at(4, 8, 0x40)), "unknown");
  EXPECT_EQ(rate_text(port_info_at(4, 3, 0)), "unknown");
  EXPECT_EQ(rate_text(port_info_at(8, 0, 0)), "unknown");
  EXPECT_EQ(rate_text(port_info_at(0, 0, 0)), "unknown");
}

}  // namespace
}  // namespace ibccsweep
