#pragma once

#include <map>
#include <optional>
#include <string>

#include "fabric/mad/cc_ports.hpp"

namespace ibccsweep {

/// The CC state of every port, by GUID, because LIDs can change.
struct FabricSnapshot {
  struct Entry {
    std::string name;
    bool is_switch = false;
    Answer answer = Answer::given;  ///< anything else means that there is no state to put back
    PortState state;                ///< all that the port can hold
    bool joined = false;  ///< it came later, so `state` is the original config's and not its own
    // Only the checks before a run use the next members, so the journal does not keep them.
    PortProtocol::Abilities abilities;
    std::string_view failed_part;  ///< the name of the attribute for which it gave no state
    unsigned status = 0;           ///< with which it refused
    bool redirects = false;        ///< its CC MADs, to another address
  };

  std::map<Guid, Entry> ports;

  static FabricSnapshot take(const MadPort& port, const PortProtocol& protocol,
                             std::span<const EndPort> ports);
};

}  // namespace ibccsweep
