#include "sweep/testbed/verifier.hpp"

#include <set>

#include "support/process/job.hpp"
#include "support/signals.hpp"
#include "sweep/checks/preflight.hpp"
#include "sweep/testbed/placeholders.hpp"
#include "sweep/testbed/testbed.hpp"
#include "workload/tasks.hpp"

namespace ibccsweep {

void Verifier::await(const Trial& trial, std::optional<ExpectedState> expected) {
  expected_ = std::move(expected);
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
  const Path directory = results_ / trial.directory();
  if (campaign_.required_site().subnet_manager.read_back == ReadBackMethod::ibdiagnet) {
    compare_with_dump(directory);
  }
  if (campaign_.site_templates.verify.empty()) return;
  const Captured result = run(verify_command(campaign_, placeholders(campaign_, results_, &trial)),
                              directory, "verify.log");
  if (!result.ok()) throw Error("the site's verify command {}", result.complaint());
}

Captured Verifier::run(Strings arguments, const Path& directory,
                       const std::string& log_name) const {
  Captured result = capture_job({{std::move(arguments), attachment_, directory}},
                                campaign_.required_site().subnet_manager.timeout, jobs_);
  result.output = campaign_.sweep.base.redactor()(result.output);
  replace_file(directory / log_name, result.output);
  return result;
}

void Verifier::compare_with_dump(const Path& directory) const {
  const Site::SubnetManager& site = campaign_.required_site().subnet_manager;
  const Path file = directory / site.dump_file;
  const auto written = [&] {
    return exists(file) ? std::optional(last_write_time(file)) : std::nullopt;
  };
  const auto before = written();
  // ibdiagnet also fails for faults that have nothing to do with CC, so only its file counts.
  const Captured result = run(site.dump_command, directory, "ibdiagnet.log");
  if (!result.status || written() == before) {
    throw Error("{} wrote no new {}: it {}", site.dump_command.front(), site.dump_file.string(),
                result.complaint());
  }

  const Subnet& subnet = roles_.subnet();
  std::set<CableEnd> linked;
  for (const EndPort& end : subnet.ports) {
    for (const unsigned number : end.linked_ports) linked.emplace(subnet.node(end).guid, number);
  }
  const PortProtocol& protocol = *campaign_.mechanism->protocol();
  const auto dumped =
      protocol.read_dump(make_source(file, read_file(file)),
                         [&](Guid node, unsigned port) { return linked.contains({node, port}); });

  std::vector<Mismatch> mismatches;
  for (const EndPort& end : subnet.ports) {
    if (roles_.is_exempt(end) || !expected_) continue;
    const auto found = dumped.find(end.is_switch() ? subnet.node(end).guid : end.guid);
    if (found == dumped.end()) {
      if (!roles_.is_bystander(end)) {
        mismatches.push_back({end.name(), {"ibdiagnet's file", "rows in each CC section", "none"}});
      }
      continue;
    }
    const Device device{end.is_switch(), end.port_count, found->second.linked_ports};
    for (Difference& difference :
         protocol.differences(device, expected_->of(end.is_switch()), found->second.state)) {
      mismatches.push_back({end.name(), std::move(difference)});
    }
  }
  if (!mismatches.empty()) throw Untrusted(summarize(mismatches), mismatches);
}

}  // namespace ibccsweep
