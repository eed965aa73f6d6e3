#pragma once

#include <string>

#include "support/files.hpp"
#include "support/time.hpp"

// TCP for control messages: no delay on small writes. Failures are Errors.
namespace ibccsweep {

/// On all addresses of both families, or on the loopback alone. Port 0 takes any that is free.
Descriptor listen_on(unsigned port, bool loopback_only);
unsigned port_of(const Descriptor& socket);

/// Does not wait; the descriptor is closed if nobody is calling.
Descriptor accept_from(const Descriptor& listener);

/// Tries again until the deadline, because the other side may not have started yet.
Descriptor connect_to(const std::string& host, unsigned port, Deadline deadline);

/// Whether any process on this machine listens on `port`. Does not connect to it.
bool is_listened_on(unsigned port);

}  // namespace ibccsweep
