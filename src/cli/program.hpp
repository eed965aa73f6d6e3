#pragma once

namespace ibccsweep {

/// Runs ibccsweep with these arguments, and returns its exit status.
int run_program(int argc, char** argv);

}  // namespace ibccsweep
