#include "model/assumptions.hpp"

#include <fmt/core.h>

#include <cmath>

namespace ibccsweep {

double Assumptions::buffer_needed(Gbps rate) const {
  const double on_the_wire = rate.bytes_in(2 * delay) / (mtu + kHeaderBytes);
  return (2 + std::ceil(on_the_wire)) * credits_for(mtu) * kCreditBytes;
}

std::string Assumptions::text() const {
  return fmt::format("{} after a warm-up of {}; buffer {}, mtu {}, delay {}, vls {}{}",
                     format_duration(window), format_duration(warmup), buffer_bytes, mtu,
                     format_duration(delay), virtual_lanes,
                     receive_gbps ? fmt::format(", receive_gbps {:g}", receive_gbps->count()) : "");
}

}  // namespace ibccsweep
