#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "model/units.hpp"

namespace ibccsweep::model {

/// A measuring window is looked at in this many equal parts.
inline constexpr std::size_t kWindowParts = 8;

using ByPart = std::array<double, kWindowParts>;

/// What one flow did within a measuring window, as far as that shows whether it has settled.
struct FlowCourse {
  std::optional<ByPart> bytes;  ///< nothing if it only probes
  ByPart allowed{};             ///< is in proportion to the rate that CC allowed its senders
  std::optional<std::array<double, 2>> latency_us;  ///< its probe's median in each half
  bool lacks_result = false;  ///< No packet, probe or round of it came to an end.
  /// How many rests of random length it took. A collective's are counted with its first flow.
  double rests = 0;
  /// If CC held its senders back, the least that one of them has regained within the window, as
  /// `regained_for_its_loss` counts it.
  std::optional<double> regained;
  Time longest_memory = 0;  ///< of those senders
};

/// A sender that is only slightly slowed has less to regain, so for it each share counts for more.
/// Both arguments are as in CongestionControl::Throttling.
double regained_for_its_loss(double regained, double share);

struct WindowRules {
  Time length = 0;
  unsigned mtu = 0;
  /// Whether the slowest flow and the fairness must have settled too. They take longest.
  bool awaits_slowest_flow = true;
};

/// Whether a much longer run would give the same figures for a group of flows.
bool has_settled(std::span<const FlowCourse> group, const WindowRules& window);

}  // namespace ibccsweep::model
