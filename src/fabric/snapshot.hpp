#pragma once

#include <map>
#include <optional>
#include <string>

#include "fabric/cc_ports.hpp"

namespace ibccsweep {

/// The CC state of every port, by GUID, because LIDs can change.
struct FabricSnapshot {
  struct Entry {
    std::string name;
    bool is_switch = false;
    Answer answer = Answer::given;  ///< anything else means that there is no state to put back
    PortState state;                ///< with all the table blocks that the port gives
    bool joined = false;  ///< it came later, so `state` is the original config's and not its own
    // For the checks before a run. The journal does not keep these.
    CongestionInfo abilities;
    unsigned status = 0;     ///< with which it refused
    bool redirects = false;  ///< its CC MADs, to another address
  };

  std::map<Guid, Entry> ports;

  static FabricSnapshot take(const MadPort& port, std::span<const EndPort> ports);
};

}  // namespace ibccsweep
