#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "support/rate.hpp"

namespace ibccsweep {

enum class LaneSpeed : std::uint8_t { sdr, ddr, qdr, fdr10, fdr, edr, hdr, ndr, xdr };

struct LinkRate {
  unsigned lanes = 4;
  LaneSpeed speed = LaneSpeed::sdr;

  /// `4xEDR`, or `EDR` for four lanes. Throws InputError.
  static LinkRate parse(std::string_view text);
  /// Returns nothing for an unknown rate, which dumps print as `4x???`, for example.
  static std::optional<LinkRate> recognise(std::string_view text);

  [[nodiscard]] std::string text() const;
  /// The data rate after line coding.
  [[nodiscard]] Gbps gbps() const;

  bool operator==(const LinkRate&) const = default;
};

}  // namespace ibccsweep
