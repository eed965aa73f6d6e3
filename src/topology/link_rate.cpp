#include "topology/link_rate.hpp"

#include <array>

#include "support/choices.hpp"
#include "support/number.hpp"

namespace ibccsweep {
namespace {

constexpr Choices<LaneSpeed, 9> kSpeeds{
    {"SDR", "DDR", "QDR", "FDR10", "FDR", "EDR", "HDR", "NDR", "XDR"}};
constexpr std::array<double, 9> kLaneGbps{2, 4, 8, 10, 14.0625 * 64 / 66, 25, 50, 100, 200};
constexpr std::array<std::uint64_t, 5> kWidths{1, 2, 4, 8, 12};

}  // namespace

std::optional<LinkRate> LinkRate::recognise(std::string_view text) {
  std::string speed = lower(trim(text));
  std::optional<std::uint64_t> lanes = 4;
  if (const std::size_t x = speed.find('x'); x != std::string::npos && x > 0) {
    lanes = to_unsigned(speed.substr(0, x));
    speed = std::string(trim(speed.substr(x + 1)));
  }
  if (!lanes || !contains(kWidths, *lanes)) return std::nullopt;
  for (std::size_t i = 0; i < kSpeeds.names.size(); ++i) {
    if (speed == lower(kSpeeds.names.at(i))) {
      return LinkRate{static_cast<unsigned>(*lanes), static_cast<LaneSpeed>(i)};
    }
  }
  return std::nullopt;
}

LinkRate LinkRate::parse(std::string_view text) {
  if (const auto rate = recognise(text)) return *rate;
  throw InputError("\"{}\" is not a link rate such as 4xEDR; use 1, 2, 4, 8 or 12 lanes of {}",
                   printable(text), join(kSpeeds.names, ", "));
}

std::string LinkRate::text() const { return fmt::format("{}x{}", lanes, kSpeeds[speed]); }

Gbps LinkRate::gbps() const { return Gbps(lanes * kLaneGbps.at(static_cast<std::size_t>(speed))); }

}  // namespace ibccsweep
