#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "fabric/subnet.hpp"

// Performance counters. They are only ever read: other tools depend on them too.
namespace ibccsweep {

/// A counter's value; nothing if it could not be read, or is stuck at its maximum.
using Count = std::optional<std::uint64_t>;

struct PortCounters {
  Count xmit_wait;  ///< ticks with data to send and no credit to send it
  Count xmit_bytes;
  Count xmit_discards;
  Count link_downs;

  /// A counter that fell was reset by someone, and has no known change.
  [[nodiscard]] PortCounters since(const PortCounters& before) const;
};

/// One end of a cable: the GUID of an EndPort, and a port number on its node.
using CableEnd = std::pair<Guid, unsigned>;

class CounterReader {
 public:
  /// Every cabled port, with the widest counters that each has.
  std::map<CableEnd, PortCounters> read(const MadPort& port, const Subnet& subnet);

 private:
  struct Abilities {
    bool wide_data = false;
    bool wide_errors = false;
  };

  void learn_abilities(const MadPort& port, const Subnet& subnet);

  std::map<Guid, Abilities> abilities_;
};

/// Each port's congestion events since its log was last read. A device restarts that count by
/// itself on every read.
std::vector<Count> read_congestion_events(const MadPort& port, std::span<const EndPort> ports);

/// What one port sent during a trial.
struct PortActivity {
  std::string from;
  std::string to;
  std::uint64_t xmit_wait = 0;
  std::uint64_t xmit_bytes = 0;
  std::uint64_t xmit_discards = 0;
};

}  // namespace ibccsweep
