#pragma once

#include <string>
#include <vector>

#include "cc/port_protocol.hpp"
#include "support/choices.hpp"
#include "topology/topology.hpp"

namespace ibccsweep {

/// What the ports of a fabric hold, and how that differs from a config.
struct Inspection {
  /// A port is `uncertain` if it shows no difference, but could be compared only in part.
  enum class State : std::uint8_t { matching, uncertain, drifted, silent, unsupported, exempt };
  static constexpr Choices<State, 6> kStates{
      {"matching", "uncertain", "drifted", "silent", "unsupported", "exempt"}};

  /// Switches or adapter ports that answer alike.
  struct Group {
    bool is_switch = false;
    State state = State::matching;
    Values settings;
    Strings ports;
  };

  struct Drift {
    std::string node;
    unsigned port = 0;  ///< 0 for a switch
    Guid guid{};
    Difference difference;
  };

  std::string mechanism;
  std::string against;        ///< the config, in words
  std::vector<Group> groups;  ///< switches first, and the largest first
  std::vector<Drift> drift;
  Strings notes;
};

}  // namespace ibccsweep
