#pragma once

#include <string>

#include "support/files.hpp"
#include "support/time.hpp"

// These TCP sockets carry control messages, so small writes are not delayed. Failures throw Error.
namespace ibccsweep {

/// Listens on all IPv4 and IPv6 addresses, or on the loopback alone. Port 0 takes any free port.
Descriptor listen_on(unsigned port, bool loopback_only);
unsigned port_of(const Descriptor& socket);

/// Accepts a connection without waiting. If there is none, the descriptor is invalid.
Descriptor accept_from(const Descriptor& listener);

/// Tries again until the deadline, because the other side may not have started yet.
Descriptor connect_to(const std::string& host, unsigned port, Deadline deadline);

/// Whether any process on this machine listens on `port`. Does not connect to it.
bool is_listened_on(unsigned port);

}  // namespace ibccsweep
