#include "cc/mask.hpp"

#include "support/error.hpp"
#include "support/number.hpp"

namespace ibccsweep {
namespace {

constexpr std::string_view kHexDigits = "0123456789abcdef";
constexpr std::size_t kMaskDigits = 64;

PortMask all_up_to(unsigned highest) { return ~PortMask() >> (PortMask().size() - 1 - highest); }

}  // namespace

PortMask parse_mask(std::string_view what, std::string_view text, unsigned highest) {
  const std::string word = lower(trim(text));
  if (word == "none") return {};
  if (word == "all") return all_up_to(highest);
  if (word.starts_with("0x")) {
    const PortMask mask = parse_hex_mask(what, word);
    // Bit 255 is reserved but harmless, and ibccconfig's own example sets it.
    if (highest < kServiceLevels && (mask >> (highest + 1)).any()) {
      throw InputError("{} {} sets bits above {}", what, word, highest);
    }
    return mask;
  }

  PortMask mask;
  for (const auto item : split(word, ',')) {
    const auto ends = split(item, '-');
    if (ends.size() > 2 || !to_number(ends.front()) || !to_number(ends.back())) {
      throw InputError("{} \"{}\" is not a list such as 1-4,7, a 0x mask, all or none", what,
                       printable(text));
    }
    const auto first = parse_integer(what, ends.front(), 0, highest);
    const auto last = parse_integer(what, ends.back(), 0, highest);
    if (first > last) throw InputError("{}: the range {} runs backwards", what, trim(item));
    for (auto bit = first; bit <= last; ++bit) mask.set(bit);
  }
  return mask;
}

std::string format_mask(const PortMask& mask, unsigned highest) {
  if (mask.none()) return "none";
  if (mask == all_up_to(highest)) return "all";
  if ((mask >> (highest + 1)).any()) return format_hex_mask(mask);

  Strings ranges;
  for (unsigned bit = 0; bit <= highest; ++bit) {
    if (!mask[bit]) continue;
    const unsigned first = bit;
    while (bit < highest && mask[bit + 1]) ++bit;
    ranges.push_back(bit == first ? std::to_string(bit) : fmt::format("{}-{}", first, bit));
  }
  return join(ranges, ",");
}

PortMask parse_hex_mask(std::string_view what, std::string_view text) {
  std::string digits = lower(text);
  if (digits.starts_with("0x")) digits.erase(0, 2);
  if (digits.empty() || digits.find_first_not_of(kHexDigits) != std::string::npos) {
    throw InputError("{} \"{}\" is not a hex mask", what, printable(text));
  }
  if (digits.size() > kMaskDigits) {
    throw InputError("{} has {} hex digits; OpenSM would read only the first {}", what,
                     digits.size(), kMaskDigits);
  }
  PortMask mask;
  for (const char digit : digits) mask = mask << 4 | PortMask(kHexDigits.find(digit));
  return mask;
}

std::string format_hex_mask(const PortMask& mask) {
  const auto word = [&](unsigned index) {
    return (mask >> (std::size_t{64} * index) & PortMask(~0ULL)).to_ullong();
  };
  return fmt::format("0x{:016x}{:016x}{:016x}{:016x}", word(3), word(2), word(1), word(0));
}

void put_mask(Mad& mad, std::size_t offset, PortMask mask) {
  for (std::size_t word = mask.size() / 64; word-- > 0; mask >>= 64) {
    mad.put(offset + (8 * word), 8, (mask & PortMask(~0ULL)).to_ullong());
  }
}

PortMask get_mask(const Mad& mad, std::size_t offset) {
  PortMask mask;
  for (std::size_t word = 0; word < mask.size() / 64; ++word) {
    mask = mask << 64 | PortMask(mad.get<std::uint64_t>(offset + (8 * word), 8));
  }
  return mask;
}

}  // namespace ibccsweep
