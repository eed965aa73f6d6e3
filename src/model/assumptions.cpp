#include "model/assumptions.hpp"

#include <fmt/core.h>

#include <cmath>

namespace ibccsweep {

double Assumptions::buffer_needed(Gbps rate) const {
  const double on_the_wire = rate.bytes_in(2 * delay) / (mtu + kHeaderBytes);
  return (2 + std::ceil(on_the_wire)) * credits_for(mtu) * kCreditBytes;
}

std::string Assumptions::text() const {
  std::string text = format_duration(window);
  if (longest_window > window) {
    text += fmt::format(", or up to {} until steady,", format_duration(longest_window));
  }
  text += fmt::format(" after a warm-up of {}; buffer {}, mtu {}, delay {}, vls {}",
                      format_duration(warmup), buffer_bytes, mtu, format_duration(delay),
                      virtual_lanes);
  if (host_delay != Assumptions().host_delay) text += ", host_delay " + format_duration(host_delay);
  if (receive_gbps) text += fmt::format(", receive_gbps {:g}", receive_gbps->count());
  if (routing == RoutingKind::adaptive) text += ", adaptive routing";
  if (threshold_scale != 1) text += fmt::format(", threshold_scale {:g}", threshold_scale);
  if (all_switches_mark) text += ", all switches mark";
  return text;
}

}  // namespace ibccsweep
