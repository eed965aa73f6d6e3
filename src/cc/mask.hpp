#pragma once

#include <string>
#include <string_view>

#include "cc/units.hpp"
#include "formats/mad.hpp"

// Sets of switch ports or service levels, as people and opensm.conf write them.
namespace ibccsweep {

/// `1-36,40`, `all`, `none` or a `0x` mask, of numbers from 0 to `highest`.
PortMask parse_mask(std::string_view what, std::string_view text, unsigned highest);
std::string format_mask(const PortMask& mask, unsigned highest);

/// Up to 64 hex digits, with or without `0x`.
PortMask parse_hex_mask(std::string_view what, std::string_view text);
/// `0x` and 64 digits.
std::string format_hex_mask(const PortMask& mask);

/// In a MAD a mask is one 256-bit big-endian number, so port 0 is the last bit.
void put_mask(Mad& mad, std::size_t offset, PortMask mask);
PortMask get_mask(const Mad& mad, std::size_t offset);

}  // namespace ibccsweep
