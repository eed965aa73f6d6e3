#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "support/choices.hpp"
#include "support/rate.hpp"
#include "support/time.hpp"

namespace ibccsweep {

/// Results record this number. Raise it with every change that alters the model's figures, since
/// those of two versions must not be mixed. Releases up to 1.1.0 had version 1.
inline constexpr unsigned kModelVersion = 2;

/// This notice is shown with every simulated number.
inline constexpr std::string_view kModelNotice =
    "Flows are simulated by a packet model whose CC has not been checked against hardware. It "
    "ranks "
    "candidates, and does not predict a fabric.";

inline constexpr std::string_view kUnsettledWarning =
    "the flows had not settled by the end of the simulated time; lengthen fabric.simulate";

enum class RoutingKind : std::uint8_t { by_tables, adaptive };
inline constexpr Choices<RoutingKind, 2> kRoutingKinds{{"static", "adaptive"}};

/// What the packet model takes for granted about the devices. docs/model.md describes each.
struct Assumptions {
  static constexpr unsigned kCreditBytes = 64;
  /// The local route and base transport headers, and both checksums.
  static constexpr unsigned kHeaderBytes = 26;

  static constexpr Seconds kUsualLongestWindow{0.16};

  Seconds window{0.01};
  /// Until the flows are steady, the window is repeated at twice its length, up to this limit.
  Seconds longest_window{0};
  Seconds warmup{0.0025};
  /// The buffer of each input port, which the virtual lanes in use share. The default is the most
  /// that InfiniBand's flow control can promise a lane: 2,048 credits.
  std::uint64_t buffer_bytes = 2048 * kCreditBytes;
  unsigned mtu = 4096;
  Seconds delay{150e-9};  ///< of one cable and the switch behind it
  /// From the news that lets a host send a message to its first packet. On Leonardo, ib_send_lat
  /// takes 0.98 us through one switch, of which the two cables have 0.3.
  Seconds host_delay{680e-9};
  unsigned virtual_lanes = 8;
  std::optional<Gbps> receive_gbps;  ///< nothing if adapters keep up with their links

  RoutingKind routing = RoutingKind::by_tables;
  double threshold_scale =
      1;  ///< switches mark at this multiple of the queue that their settings name

  /// Whether all switches mark packets, even those of a generation that is known not to.
  bool all_switches_mark = false;

  static unsigned credits_for(unsigned payload) {
    return (payload + kHeaderBytes + kCreditBytes - 1) / kCreditBytes;
  }
  /// The least buffer with which credits come back in time to keep a link busy.
  [[nodiscard]] double buffer_needed(Gbps rate) const;
  [[nodiscard]] std::string text() const;
};

}  // namespace ibccsweep
