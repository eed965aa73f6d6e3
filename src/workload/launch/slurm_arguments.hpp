#pragma once

#include "support/text.hpp"

namespace ibccsweep {

/// A site's Slurm options, sorted into those for salloc and those for each srun.
struct SlurmArguments {
  Strings allocation;
  Strings step;

  explicit SlurmArguments(const Strings& arguments);
};

}  // namespace ibccsweep
