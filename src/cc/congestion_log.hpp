#pragma once

#include <cstdint>
#include <map>
#include <optional>

#include "cc/units.hpp"
#include "formats/mad.hpp"

// What shows CC at work.
namespace ibccsweep {

/// The head of the standard congestion log of a switch or an adapter port.
struct CongestionLog {
  static constexpr unsigned kMostEvents = 0xffff;

  /// A switch logs when it marks. An adapter logs when it has been slowed to its trigger threshold.
  unsigned events = 0;
  PortMask ports;  ///< of a switch: those that had an event

  static CongestionLog decode(const Mad& mad);
  void encode(Mad& mad, bool is_switch) const;
};

/// The counters of an adapter port, under a mechanism that has them in place of a log.
struct MarkCounts {
  std::uint64_t marked_packets = 0;  ///< that it received
  std::uint64_t notices = 0;         ///< that it obeyed

  /// Returns how much they rose. Nothing if one reading is missing, or they were cleared.
  static std::optional<MarkCounts> between(const std::optional<MarkCounts>& before,
                                           const std::optional<MarkCounts>& now);
};
using MarkCounters = std::map<Guid, MarkCounts>;

}  // namespace ibccsweep
