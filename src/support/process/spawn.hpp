#pragma once

#include "support/process/child.hpp"

namespace ibccsweep {

/// Starts the process, which the caller must reap. This is separate from Child so that
/// Boost.Process, which is slow to compile, stays in a file that seldom changes.
pid_t spawn(const Command& command);

}  // namespace ibccsweep
