#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "cc/port_protocol.hpp"
#include "fabric/mad/subnet.hpp"

namespace ibccsweep {

enum class Answer : std::uint8_t {
  given,
  refused,      ///< it does not support CC
  silent,       ///< it is there, but ignores CC MADs, as it does for a wrong key
  unreachable,  ///< nobody answers at its LID, or somebody else does
};

struct Reading {
  Answer answer = Answer::given;
  PortState state;
  unsigned status = 0;  ///< of an answer that gave no state: a refusal, or "busy" to the end
  std::size_t failed_part = 0;  ///< the first for which it gave no state
};

/// Says whether each port is also asked for its GUID, which shows if its LID has moved.
enum class Identity : std::uint8_t { ask, assume };

/// A field of one port that does not hold what it should.
struct Mismatch {
  std::string port;
  Difference difference;

  [[nodiscard]] std::string text() const;
};

/// The first Set that each port has not accepted, with its status.
using Refusals = std::map<Guid, Mismatch>;

/// Reads, writes and compares the CC settings of ports, in the attributes of one mechanism.
class CcPorts {
 public:
  /// A port, and how to get it from what it holds to what it should.
  struct Change {
    const EndPort& port;
    const PortState& wanted;
    const PortState& known;
  };

  CcPorts(const MadPort& port, const PortProtocol& protocol) : port_(port), protocol_(protocol) {}

  [[nodiscard]] const PortProtocol& protocol() const { return protocol_; }

  /// Reads the first `parts(port)` parts of each port's state, and at least one.
  [[nodiscard]] std::vector<Reading> read(std::span<const EndPort> ports,
                                          const std::function<std::size_t(const EndPort&)>& parts,
                                          Identity identity = Identity::ask) const;

  /// Sends only what differs from `known`. It sends nothing if the protocol does not allow Sets.
  [[nodiscard]] Refusals write(std::span<const Change> changes) const;

  /// Returns how the port differs from `wanted`. A Set that it has refused is listed first.
  [[nodiscard]] std::vector<Mismatch> compare(const EndPort& port, const PortState& wanted,
                                              const Reading& reading,
                                              const Refusals& refusals = {}) const;

 private:
  [[nodiscard]] Reading interpret(const EndPort& port, std::span<const Reply> replies) const;

  const MadPort& port_;
  const PortProtocol& protocol_;
};

/// The first mismatch, and how many more there are.
std::string summarize(const std::vector<Mismatch>& mismatches);

}  // namespace ibccsweep
