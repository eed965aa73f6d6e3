#pragma once

#include <functional>

#include "fabric/mad/counters.hpp"
#include "sweep/checks/port_roles.hpp"
#include "workload/metrics.hpp"

// Whether traffic has crossed the fabric. An MPI library that cannot use InfiniBand falls back to
// TCP without a word, and then reports the rates of another network.
namespace ibccsweep {

/// How many bytes a host has sent through all its ports on this subnet, if their counters tell.
using PortBytes = std::function<Count(const std::string& host)>;

/// Both arguments must outlive the result.
PortBytes port_bytes(const PortRoles& roles, const FabricCounters& changes);

struct Crossing {
  std::string failure;  ///< empty unless some host's ports have counted too little
  std::string doubt;    ///< empty unless some host's counters do not tell
};

/// Ports also count headers and the warm-up, so they should show more than was `reported`.
Crossing check_crossing(const BytesByHost& reported, const PortBytes& counted);

/// Whether there are several hosts, and none has sent more than management traffic explains. This
/// check is for commands, which report no byte counts.
bool sent_next_to_nothing(const Strings& hosts, const PortBytes& counted);

}  // namespace ibccsweep
