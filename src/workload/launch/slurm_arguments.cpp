#include "workload/launch/slurm.hpp"

namespace ibccsweep {

SlurmArguments::SlurmArguments(const Strings& arguments) {
  static const auto for_steps = words(
      "--mpi --cpu-bind --export --label -l --unbuffered -u --kill-on-bad-exit -K --propagate "
      "--prolog --epilog --task-prolog --task-epilog --resv-ports --exact --whole --overlap "
      "--bcast --slurmd-debug --wait -W --msg-timeout --preserve-env -E");
  static const auto for_both = words(
      "--overcommit -O --cpus-per-task -c --hint --mem-bind --gpu-bind --gpus-per-task --cpu-freq "
      "--threads-per-core --quiet -Q");
  bool to_allocation = true;
  bool to_step = false;
  for (const std::string& argument : arguments) {
    // A word that is no option is the value of the one before it, and goes where that went.
    if (argument.starts_with('-')) {
      const std::string name =
          argument.substr(0, argument.starts_with("--") ? argument.find('=') : 2);
      to_allocation = !contains(for_steps, name);
      to_step = !to_allocation || contains(for_both, name);
    }
    if (to_allocation) allocation.push_back(argument);
    if (to_step) step.push_back(argument);
  }
}

}  // namespace ibccsweep
