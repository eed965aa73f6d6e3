#include "sweep/testbed/verifier.hpp"

#include <set>

#include "fabric/restore/site_keys.hpp"
#include "support/process/job.hpp"
#include "support/signals.hpp"
#include "sweep/checks/preflight.hpp"
#include "sweep/checks/site_checks.hpp"
#include "sweep/testbed/ibdiagnet.hpp"
#include "sweep/testbed/testbed.hpp"

namespace ibccsweep {
namespace {

/// Returns the keys as OpenSM's files have them now, including any that only ibdiagnet needs.
ManagementKeys all_keys(const Campaign& campaign) {
  const Site& site = campaign.required_site();
  return site.fabric.is_attached() && site.subnet_manager.read_back == ReadBackMethod::ibdiagnet
             ? site_keys(campaign.sweep.base, CcKeys::needed)
             : keys_for(campaign);
}

}  // namespace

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
  result.output =
      without_port_keys(campaign_.sweep.base.redactor()(result.output), all_keys(campaign_));
  replace_file(directory / log_name, result.output);
  return result;
}

Source Verifier::take_dump(const Path& directory) const {
  const Site::SubnetManager& site = campaign_.required_site().subnet_manager;
  const Path kept = directory / site.dump_file;
  // ibdiagnet's files hold the ports' keys, so it writes them where nobody else can look.
  const TemporaryDirectory scratch;
  const bool is_own_command = site.dump_command != Site::SubnetManager().dump_command;
  const Path file = is_own_command ? kept : scratch.path() / site.dump_file.filename();
  const Strings command = is_own_command ? site.dump_command
                                         : ibdiagnet_command(port_.local(), all_keys(campaign_),
                                                             roles_.subnet(), scratch.path());
  const auto written = [&] {
    return exists(file) ? std::optional(last_write_time(file)) : std::nullopt;
  };
  const auto before = written();
  // ibdiagnet also fails for faults that have nothing to do with CC, so only its file counts.
  const Captured result = run(command, directory, "ibdiagnet.log");
  const bool is_new = written() != before;
  const std::string sections = is_new ? cc_sections_of(read_file(file)) : "";
  if (is_new) {
    create_directories(kept.parent_path());
    // A file outside the results is the site's own.
    if (site.dump_file.is_relative() && *site.dump_file.begin() != "..") {
      replace_file(kept, sections);
    }
  }
  if (!result.status || !is_new) {
    throw Error("{} wrote no new {}: it {}", command.front(), site.dump_file.string(),
                result.complaint());
  }
  return make_source(kept, sections);
}

void Verifier::compare_with_dump(const Path& directory) const {
  const Source dump = take_dump(directory);
  const Subnet& subnet = roles_.subnet();
  std::set<CableEnd> linked;
  for (const EndPort& end : subnet.ports) {
    for (const unsigned number : end.linked_ports) linked.emplace(subnet.node(end).guid, number);
  }
  const PortProtocol& protocol = *campaign_.mechanism->protocol;
  const auto dumped = protocol.read_dump(
      dump, [&](Guid node, unsigned port) { return linked.contains({node, port}); });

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
