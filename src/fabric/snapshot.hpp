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
    PortState state;                ///< with all the table blocks that the port has
  };

  std::map<Guid, Entry> ports;

  static FabricSnapshot take(const MadPort& port, std::span<const EndPort> ports);
};

}  // namespace ibccsweep
