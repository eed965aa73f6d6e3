#pragma once

#include <cstdint>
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
};

/// Reads `blocks` table blocks of each adapter. Each port is also asked for its GUID, so that a
/// LID that has moved cannot pass for the port that had it.
std::vector<Reading> read_ports(const MadPort& port, std::span<const EndPort> ports, unsigned blocks);

/// A field of one port that does not hold what it should.
struct Mismatch {
  std::string port;
  Difference difference;

  [[nodiscard]] std::string text() const;
};

std::vector<Mismatch> compare(const EndPort& port, const Settings& wanted, const Reading& reading);

}  // namespace ibccsweep
