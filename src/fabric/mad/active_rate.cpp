#include <infiniband/mad.h>

#include <bit>
#include <map>

#include "fabric/mad/subnet.hpp"
#include "support/value.hpp"

namespace ibccsweep {
namespace {

/// Returns LinkSpeedExtActive2, or 0 if the port lacks that field and its bits are reserved.
unsigned second_extended_speed(const Mad& port_info, const Mad& capabilities) {
  constexpr unsigned kHasExtendedSpeedsAndSecondMask = 0x4000 | 0x8000;
  constexpr unsigned kHasSecondExtendedSpeeds = 0x0800;
  if ((~capabilities.field(IB_PORT_CAPMASK_F) & kHasExtendedSpeedsAndSecondMask) != 0 ||
      (capabilities.field(IB_PORT_CAPMASK2_F) & kHasSecondExtendedSpeeds) == 0) {
    return 0;
  }
  // The field is bits 449 and 450 of PortInfo. Debian 12's libibmad has no name for it.
  return port_info.get(Mad::kData + 56, 1) >> 5 & 3;
}

/// Decodes one of PortInfo's speed fields, which has a bit for each of `slowest` to `fastest`.
std::optional<LaneSpeed> speed_from_bit(unsigned field, LaneSpeed slowest, LaneSpeed fastest) {
  const int speed = raw(slowest) + std::countr_zero(field);
  if (!std::has_single_bit(field) || speed > raw(fastest)) return std::nullopt;
  return static_cast<LaneSpeed>(speed);
}

/// The newest field that is set overrides the older ones.
std::optional<LaneSpeed> active_speed(const Mad& port_info, const Mad& capabilities) {
  if (const unsigned field = second_extended_speed(port_info, capabilities)) {
    return speed_from_bit(field, LaneSpeed::xdr, LaneSpeed::xdr);
  }
  if (const unsigned field = port_info.field(IB_PORT_LINK_SPEED_EXT_ACTIVE_F)) {
    return speed_from_bit(field, LaneSpeed::fdr, LaneSpeed::ndr);
  }
  return speed_from_bit(port_info.field(IB_PORT_LINK_SPEED_ACTIVE_F), LaneSpeed::sdr,
                        LaneSpeed::qdr);
}

}  // namespace

std::optional<LinkRate> active_rate(const Mad& port_info, const Mad& capabilities) {
  const auto lanes = find_in(std::map<unsigned, unsigned>{{1, 1}, {2, 4}, {4, 8}, {8, 12}, {16, 2}},
                             port_info.field(IB_PORT_LINK_WIDTH_ACTIVE_F));
  const auto speed = active_speed(port_info, capabilities);
  if (!lanes || !speed) return std::nullopt;
  return LinkRate{*lanes, *speed};
}

}  // namespace ibccsweep
