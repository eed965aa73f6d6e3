#pragma once

namespace ibccsweep {

/// All of ibccsweep. Returns its exit status.
int run_program(int argc, char** argv);

}  // namespace ibccsweep
