#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "cc/difference.hpp"
#include "fabric/cc_attributes.hpp"
#include "fabric/subnet.hpp"

// The CC state of many ports at once.
namespace ibccsweep {

/// What a port holds. A switch uses only the first member, an adapter the others.
struct PortState {
  SwitchSetting switches;
  AdapterSetting adapters;
  StoredTable table;

  /// What a port holds once a subnet manager has sent it complete `settings`.
  static PortState from(const Settings& settings);
  [[nodiscard]] Settings settings() const { return {switches, adapters, table.effective()}; }
  /// Whether everything is zero, as after a restart.
  [[nodiscard]] bool is_blank() const { return settings() == Settings(); }
};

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
};

/// Whether each port is also asked for its GUID, so that a LID that has moved cannot pass for the
/// port that had it.
enum class Identity : std::uint8_t { ask, assume };

/// Reads each port's setting, and `blocks(port)` table blocks of an adapter.
std::vector<Reading> read_ports(const MadPort& port, std::span<const EndPort> ports,
                                const std::function<unsigned(const EndPort&)>& blocks,
                                Identity identity = Identity::ask);

/// Adds the Sets that make `end` hold `wanted`. With `known`, only attributes that differ from it.
void append_writes(const MadPort& port, const EndPort& end, const PortState& wanted,
                   const PortState* known, std::vector<Request>& requests);

/// A field of one port that does not hold what it should.
struct Mismatch {
  std::string port;
  Difference difference;

  [[nodiscard]] std::string text() const;
};

/// The first Set that each port has not accepted, with its status.
using Refusals = std::map<Guid, Mismatch>;

/// Sends what `append_writes` has collected for `ports`.
Refusals send_writes(const MadPort& port, std::span<const EndPort> ports,
                     std::span<const Request> requests);

/// Table entries beyond the limit do not count, and neither do mask bits of ports that carry no
/// traffic: port 0, and those that a switch does not have. If anything differs, a Set that the port
/// has refused comes first.
std::vector<Mismatch> compare(const EndPort& port, const PortState& wanted, const Reading& reading,
                              const Refusals& refusals = {});

/// The first mismatch, and how many more there are.
std::string summarize(const std::vector<Mismatch>& mismatches);

}  // namespace ibccsweep
