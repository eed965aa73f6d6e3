#include "workload/command_workload.hpp"

#include <fcntl.h>

#include "process/job.hpp"
#include "support/log.hpp"
#include "support/signals.hpp"
#include "workload/metrics.hpp"

namespace ibccsweep {
namespace {

using namespace std::chrono_literals;

Descriptor open_output(const Path& file) { return open_file(file, O_WRONLY | O_CREAT | O_APPEND); }

Command make_command(const Arguments& arguments, const Workload& workload, const Campaign& campaign,
                     const Stage& stage) {
  Command command{.arguments = render(arguments, stage.placeholders), .directory = stage.directory};
  // `./bench` lies beside the campaign; the trial's directory is new and empty.
  std::string& program = command.arguments.front();
  if (contains(program, '/')) program = campaign.directory() / program;
  for (const Environment* environment : {&campaign.launcher_environment, &workload.environment}) {
    for (const auto& [name, value] : *environment) {
      command.environment[name] = value.render(stage.placeholders);
    }
  }
  return command;
}

Command attached(Command command, const Stage& stage) {
  command.environment.insert(stage.attachment.begin(), stage.attachment.end());
  return command;
}

std::vector<Command> launched(Command command, const Workload& workload, const Site& site,
                              const Stage& stage) {
  if (!workload.is_launched() || site.launcher.kind == LauncherKind::local) {
    command = attached(std::move(command), stage);
  }
  if (!workload.is_launched()) return {std::move(command)};

  Placement placement{workload.hosts.value_or(site.hosts)};
  if (workload.ranks) {
    placement.ranks = parse_rank_count("ranks", workload.ranks->render(stage.placeholders));
  }
  if (workload.ranks_per_host) {
    placement.ranks_per_host =
        parse_rank_count("ranks_per_host", workload.ranks_per_host->render(stage.placeholders));
  }
  return site.launcher.launch(std::move(command), placement);
}

/// `prepare` makes the commands. `complaints` is the file whose last line explains a failure.
template <typename Prepare>
std::optional<WorkloadFailure> run_job(const std::string& label, Prepare prepare, Seconds timeout,
                                       const Path& complaints, Ledger& ledger) {
  std::optional<ExitStatus> status;
  try {
    status = Job(prepare(), ledger).wait(after(timeout));
  } catch (const Error& error) {
    return WorkloadFailure{false, fmt::format("{}: {}", label, error.what())};
  }
  if (!status) {
    return WorkloadFailure{true,
                           fmt::format("{} timed out after {}", label, format_duration(timeout))};
  }
  if (status->ok()) return std::nullopt;
  const std::string said = last_line(read_file(complaints));
  return WorkloadFailure{
      false, fmt::format("{} {}{}{}", label, status->text(), said.empty() ? "" : ": ", said)};
}

/// A workload's clean-up, owed from the moment that the object exists.
class Cleanup {
 public:
  Cleanup(const Workload& workload, const Campaign& campaign, const Stage& stage)
      : workload_(workload),
        stage_(stage),
        file_(output_file(workload, stage.directory, "cleanup")) {
    if (workload.cleanup.empty()) return;
    // Opened now: once the command has filled the disk, its clean-up must still run.
    output_ = open_output(file_);
    command_ = attached(make_command(workload.cleanup, workload, campaign, stage), stage);
    command_.output = command_.errors = output_.get();
    stage.cleanup_note.owe(command_);
  }

  std::optional<WorkloadFailure> run() {
    if (!output_) return std::nullopt;
    const Uninterruptible shield;
    auto failure = run_job(
        "the cleanup of " + workload_.name, [&] { return std::vector{command_}; }, kCleanupTimeout,
        file_, stage_.ledger);
    stage_.cleanup_note.clear();
    if (failure) log::warning("{}", failure->reason);
    return failure;
  }

 private:
  const Workload& workload_;
  const Stage& stage_;
  Path file_;
  Descriptor output_;
  Command command_;
};

}  // namespace

Strings render(const Arguments& arguments, const Lookup& placeholders) {
  Strings texts;
  for (const Template& argument : arguments) texts.push_back(argument.render(placeholders));
  return texts;
}

WorkloadOutcome run_workload(const Workload& workload, const Campaign& campaign,
                             const Stage& stage) {
  const Path error_file = output_file(workload, stage.directory, "err");
  const Descriptor output = open_output(output_file(workload, stage.directory, "out"));
  const Descriptor errors = open_output(error_file);
  Command command = make_command(workload.command, workload, campaign, stage);
  command.output = output.get();
  command.errors = errors.get();

  const auto start = Clock::now();
  Cleanup cleanup(workload, campaign, stage);
  WorkloadOutcome outcome;
  try {
    const auto commands = [&] {
      return launched(command, workload, campaign.required_site(), stage);
    };
    outcome.failure = run_job(workload.name, commands, workload.timeout, error_file, stage.ledger);
  } catch (...) {
    cleanup.run();
    throw;
  }
  outcome.cleanup_failure = cleanup.run();

  // Output must be on disk before the record that points to it, unless it is cheaper to make again.
  if (Clock::now() - start > 100ms) {
    for (const Descriptor* file : {&output, &errors}) sync_file(file->get(), stage.directory);
  }
  return outcome;
}

}  // namespace ibccsweep
