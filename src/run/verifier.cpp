#include "run/verifier.hpp"

#include "process/job.hpp"
#include "run/hooks.hpp"
#include "support/signals.hpp"
#include "workload/tasks.hpp"

namespace ibccsweep {

void Verifier::await(const Trial& trial) const {
  const Deadline deadline = after(campaign_.required_site().subnet_manager.timeout);
  for (Seconds pause(0.1);; pause *= 2) {
    try {
      return check(trial);
    } catch (const Error&) {
      if (after(pause) > deadline) throw;
    }
    pause_for(pause);
  }
}

void Verifier::check(const Trial& trial) const {
  if (campaign_.verify.empty()) return;
  const Path directory = results_ / trial.directory();
  const Command command{verify_command(campaign_, placeholders(campaign_, results_, &trial)),
                        attachment_, directory};
  const Captured result =
      capture_job({command}, campaign_.required_site().subnet_manager.timeout, ledger_);
  const Redactor redact = campaign_.base.redactor();
  replace_file(directory / "verify.log", redact(result.output));
  if (!result.ok()) throw Error("the site's verify command {}", redact(result.complaint()));
}

Strings verify_command(const Campaign& campaign, const Lookup& placeholders) {
  Strings command = render(campaign.verify, placeholders);
  if (contains(command.front(), '/')) command.front() = campaign.site_directory() / command.front();
  return command;
}

}  // namespace ibccsweep
