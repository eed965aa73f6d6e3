#include "model/assumptions.hpp"

#include <fmt/core.h>

#include <cmath>

namespace ibccsweep {

double Assumptions::buffer_needed(double gbps) const {
  const double on_the_wire = 2 * delay.count() * gbps * 1e9 / 8 / (mtu + kHeaderBytes);
  return (2 + std::ceil(on_the_wire)) * credits_for(mtu) * kCreditBytes;
}

std::string Assumptions::text() const {
  return fmt::format("{} after a warm-up of {}; buffer {}, mtu {}, delay {}, vls {}{}",
                     format_duration(window), format_duration(warmup), buffer_bytes, mtu,
                     format_duration(delay), virtual_lanes,
                     receive_gbps ? fmt::format(", receive_gbps {:g}", *receive_gbps) : "");
}

}  // namespace ibccsweep
