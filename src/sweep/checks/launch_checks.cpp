#include "support/number.hpp"
#include "support/process/job.hpp"
#include "support/process/programs.hpp"
#include "sweep/checks/preflight.hpp"
#include "workload/tasks.hpp"

namespace ibccsweep {
namespace {

using namespace std::chrono_literals;

constexpr std::string_view kMemlockLine = "ibccsweep-memlock";
/// Writes the host's name, its limit in KiB and its capabilities, and then runs its arguments.
constexpr std::string_view kMemlockScript =
    R"sh("${IBCCSWEEP_HOST:-${SLURMD_NODENAME:-$(uname -n)}}" "$(ulimit -l)" )sh"
    R"sh($(grep ^CapEff /proc/self/status | cut -f2) && exec "$@")sh";
/// An MPI library registers buffers of its own, and with too little it falls back to TCP.
constexpr std::uint64_t kAdvisedForMpi = 64 << 20;

std::string without_memlock_lines(std::string_view output) {
  auto lines = split(output, '\n');
  std::erase_if(lines, [](auto line) { return line.find(kMemlockLine) != std::string_view::npos; });
  return join(lines, "\n");
}

Findings check_launch(const Workload& workload, const Campaign& campaign, const Launcher& launcher,
                      JobRegistry& jobs) {
  const Site& site = campaign.required_site();
  const Lookup first_point = campaign.sample_placeholders();
  const Strings program = workload.has_flows()
                              ? Strings{traffic_program(campaign, first_point), "--version"}
                              : Strings{"true"};
  Task task = workload_task(workload, campaign, first_point);
  task.command.directory = "/";
  task.command.arguments = {"sh", "-c", fmt::format("echo {} {}", kMemlockLine, kMemlockScript),
                            "sh"};
  std::ranges::copy(program, std::back_inserter(task.command.arguments));

  Placement placement{campaign.hosts_of(workload)};
  if (workload.is_launched()) {
    placement = located(workload.where, [&] { return workload.placement(site, first_point); });
  }
  if (launcher.kind == LauncherKind::local) placement = {.ranks = 1};

  const auto failure = [&](std::string complaint) -> Findings {
    if (program.front() == "ibccsweep-mpi" && !find_program(program.front())) {
      complaint += "; to build ibccsweep-mpi for this site's MPI, run ibccsweep-build-mpi";
    }
    return {{"launch", Verdict::failure,
             workload.where.prefix(fmt::format("{} cannot be launched: a trial run of `{}` {}",
                                               workload.name, join(program, " "), complaint))}};
  };
  Captured result;
  try {
    result = capture_job(launcher.launch(std::move(task), placement), 2min, jobs);
  } catch (const Error& error) {
    return failure(fmt::format("failed: {}", error.what()));
  }
  if (!result.ok()) {
    return failure(Captured{result.status, without_memlock_lines(result.output)}.complaint());
  }

  const bool may_use_mpi = !workload.has_flows() || site.traffic.kind == Traffic::mpi;
  return {{"launch", Verdict::ok,
           fmt::format("{} starts as {}", workload.name, counted(placement.total(), "rank"))},
          judge_memlock(result.output, workload.name, locked_bytes(workload.traffic(first_point)),
                        may_use_mpi ? kAdvisedForMpi : 0)};
}

}  // namespace

Findings check_launches(const Campaign& campaign, const Launcher& launcher, JobRegistry& jobs) {
  Findings findings;
  for (const Workload& workload : campaign.workloads) {
    if (!campaign.launches(workload)) continue;
    std::ranges::move(check_launch(workload, campaign, launcher, jobs),
                      std::back_inserter(findings));
  }
  return findings;
}

Finding judge_memlock(std::string_view output, const std::string& workload, std::uint64_t needed,
                      std::uint64_t advised) {
  static const Pattern report(fmt::format(R"({} (\S+) (\d+) ?([0-9a-f]*))", kMemlockLine));
  constexpr std::uint64_t kMayLockAnyAmount = 1U << 14;  // CAP_IPC_LOCK
  Finding finding{"memlock", Verdict::ok, fmt::format("{} may lock enough memory", workload)};
  for (const auto line : split(output, '\n')) {
    const auto found = report.search(line);  // "unlimited" does not match, and is enough.
    if (!found) continue;
    const std::uint64_t limit = to_unsigned(found->at(2)).value_or(0) * 1024;
    const bool is_bound = (to_unsigned(found->at(3), 16).value_or(0) & kMayLockAnyAmount) == 0;
    Verdict verdict = is_bound && limit < advised ? Verdict::warning : Verdict::ok;
    if (limit < needed) verdict = is_bound ? Verdict::failure : Verdict::warning;
    if (verdict <= finding.verdict) continue;
    finding = {"memlock", verdict,
               fmt::format("the memlock limit of {} on {} is {} KiB{}, and {} {} KiB; make `ulimit "
                           "-l` unlimited for slurmd, sshd or the shell that starts it",
                           workload, found->at(1), grouped(limit / 1024),
                           is_bound ? "" : ", which only root may exceed",
                           limit < needed ? "its flows need" : "an MPI library may need",
                           grouped(((limit < needed ? needed : advised) + 1023) / 1024))};
  }
  return finding;
}

}  // namespace ibccsweep
