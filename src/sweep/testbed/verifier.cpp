#include "sweep/testbed/verifier.hpp"

#include "support/process/job.hpp"
#include "support/signals.hpp"
#include "sweep/checks/preflight.hpp"
#include "sweep/testbed/placeholders.hpp"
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
  if (campaign_.site_templates.verify.empty()) return;
  const Path directory = results_ / trial.directory();
  const Command command{verify_command(campaign_, placeholders(campaign_, results_, &trial)),
                        attachment_, directory};
  const Captured result =
      capture_job({command}, campaign_.required_site().subnet_manager.timeout, jobs_);
  const Redactor redact = campaign_.sweep.base.redactor();
  replace_file(directory / "verify.log", redact(result.output));
  if (!result.ok()) throw Error("the site's verify command {}", redact(result.complaint()));
}

}  // namespace ibccsweep
