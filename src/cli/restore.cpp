#include "fabric/restore/restore.hpp"

#include "cli/subcommand.hpp"
#include "fabric/restore/journal.hpp"
#include "support/log.hpp"
#include "support/terminal.hpp"

namespace ibccsweep {
namespace {

/// The pending restores of the run in `directory`, or of all runs.
std::vector<StateFiles> find_pending(const std::optional<Path>& directory) {
  auto pending = StateFiles::pending(state_directory());
  if (!directory) return pending;
  std::erase_if(pending, [&](const StateFiles& files) {
    const Path results = Journal::load(files.journal()).results;
    const bool other = results / "" != weakly_canonical(absolute(*directory)) / "";
    if (other) {
      log::warning("the run in {} has a restore pending; `ibccsweep restore` does them all",
                   results.string());
    }
    return other;
  });
  // The journal is local, so it serves even if the results are on a file system that is still down.
  if (pending.empty() && !is_directory(*directory)) {
    throw InputError("there is no directory {}", directory->string());
  }
  return pending;
}

int put_back(const Invocation& invocation) {
  const auto pending = find_pending(invocation.find("DIR"));
  Strings failures;
  for (const StateFiles& files : pending) {
    const FabricLock lock(files, "restore");
    try {
      if (invocation.has("--abandon")) remove(files.journal());
      restore(files);
    } catch (const RestoreError& error) {
      failures.emplace_back(error.what());
    }
  }
  if (!failures.empty()) throw RestoreError(join(failures, "\n"));
  const char* done = invocation.has("--abandon")
                         ? "The restore is abandoned; the fabric stays as it is.\n"
                         : "The fabric is restored.\n";
  print(pending.empty() ? fmt::format("No restore is pending on {}.\n", host_name()) : done);
  return 0;
}

}  // namespace

Subcommand restore_command() {
  return {"restore",
          "Put back the fabric and files that an ended run has left changed",
          "restore results",
          {{"DIR", "The run's results directory; without it, every pending restore on this host"},
           {"--abandon", "Forget the pending restore, as when a port is gone for good"}},
          put_back};
}

}  // namespace ibccsweep
