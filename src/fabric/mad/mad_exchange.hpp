#pragma once

#include <optional>
#include <vector>

#include "fabric/mad/mad_protocol.hpp"
#include "formats/mad.hpp"

namespace ibccsweep {

/// Sends and receives single MADs.
class MadTransport {
 public:
  MadTransport() = default;
  MadTransport(const MadTransport&) = delete;
  MadTransport& operator=(const MadTransport&) = delete;
  virtual ~MadTransport() = default;

  /// Returns the transaction id that the reply will have, which rises with each call; nothing if
  /// the request could not be sent.
  virtual std::optional<std::uint32_t> send(const Request& request, int timeout_ms) = 0;
  /// Nothing if no reply came in time. A request that the kernel has given up on comes back as a
  /// reply that is not `answered`.
  virtual std::optional<Reply> receive(int timeout_ms) = 0;
};

/// How many MADs may be in flight.
namespace in_flight {
/// ibsim hangs somewhere above 300.
inline constexpr std::size_t kInAll = 128;
/// Subnet MADs travel without flow control, and a switch drops what it cannot take.
inline constexpr std::size_t kOfSubnetClass = 8;
/// A device's agent is a small processor with a short queue. OpenSM's own default is four too.
inline constexpr std::size_t kToOneAgent = 4;
}  // namespace in_flight

/// Sends all requests, many at a time, and returns a reply for each, in order. It asks a busy
/// device again for about a second, and follows a redirection to another LID or queue pair.
std::vector<Reply> exchange_mads(MadTransport& transport, std::vector<Request> requests,
                                 RetryPolicy patience);

}  // namespace ibccsweep
