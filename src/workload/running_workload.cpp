#include "workload/running_workload.hpp"

#include <fcntl.h>
#include <unistd.h>

#include "support/log.hpp"
#include "support/signals.hpp"
#include "workload/launch/script.hpp"
#include "workload/metrics.hpp"
#include "workload/output_text.hpp"

namespace ibccsweep {
namespace {

using namespace std::chrono_literals;
using Stream = OutputRecorder::Stream;

/// The file must be new, because a job's user may have left a link of that name in the directory.
Descriptor create_output(const Workload& workload, const WorkloadContext& context,
                         std::string_view stream) {
  return open_file(output_file(workload, context.directory, stream),
                   O_WRONLY | O_CREAT | O_EXCL | O_APPEND);
}

/// `complaints` is the file that explains a failure.
void require_success(const std::string& label, const std::optional<ExitStatus>& status,
                     Seconds timeout, const Path& complaints) {
  if (!status) {
    throw WorkloadFailure(fmt::format("{} timed out after {}", label, format_duration(timeout)),
                          WorkloadFailure::Kind::timed_out);
  }
  if (status->ok()) return;
  const std::string errors = replace_all(read_ends(complaints), kStartedLine, "");
  if (errors.find(script::kNoHeartbeat) != std::string::npos) {
    throw WorkloadFailure(
        fmt::format("the hosts of {} ended it, having heard nothing from us for launcher.heartbeat",
                    label),
        WorkloadFailure::Kind::abandoned);
  }
  const std::string said = likely_cause(errors);
  throw WorkloadFailure(
      fmt::format("{} {}{}{}", label, status->text(), said.empty() ? "" : ": ", said));
}

/// Turns what keeps a job from starting into its failure.
template <typename Action>
auto or_failure(const std::string& label, Action action) {
  try {
    return action();
  } catch (const Error& error) {
    throw WorkloadFailure(fmt::format("{}: {}", label, error.what()));
  }
}

}  // namespace

RunningWorkload::RunningWorkload(const Workload& workload, const WorkloadContext& context,
                                 Strings& notes)
    : workload_(workload),
      context_(context),
      notes_(notes),
      recorder_(output_file(workload, context.directory, "out"),
                output_file(workload, context.directory, "err")) {
  if (workload.cleanup.empty()) return;
  // The file is opened now, so that the clean-up can still run if the command fills the disk.
  cleanup_output_ = create_output(workload, context, "cleanup");
  cleanup_ = cleanup_for(workload, context);
  cleanup_.output = cleanup_.errors = cleanup_output_.get();
  note_size_ = context.cleanup_note.add(cleanup_);
}

RunningWorkload::~RunningWorkload() {
  const Uninterruptible shield;
  job_.reset();
  try {
    if (cleanup_output_) clean_up();
  } catch (const std::exception& error) {
    log::warning("{}", error.what());
    notes_.emplace_back(error.what());
  }
}

void RunningWorkload::finish() {
  job_.reset();
  recorder_.flush();
  // Output must be on disk before the record that points to it, unless it is cheaper to make again.
  if (Clock::now() - created_ >= 100ms) recorder_.sync();
}

void RunningWorkload::clean_up() {
  const std::string label = "the cleanup of " + workload_.name;
  std::optional<ExitStatus> status;
  try {
    status = Job({cleanup_}, context_.jobs).wait(after(kCleanupTimeout));
  } catch (const Error& error) {
    context_.cleanup_note.cut_back_to(note_size_);
    throw Error("{}: {}", label, error.what());
  }
  context_.cleanup_note.cut_back_to(note_size_);
  require_success(label, status, kCleanupTimeout,
                  output_file(workload_, context_.directory, "cleanup"));
}

void RunningWorkload::start() {
  if (is_simulated()) {
    const auto& [report, failure, hops] = context_.simulate(workload_);
    recorder_.append(Stream::out, report);
    if (!failure.empty()) throw WorkloadFailure(fmt::format("{}: {}", workload_.name, failure));
    return;
  }
  job_.reset();
  sizes_at_start_ = {recorder_.size(Stream::out), recorder_.size(Stream::err)};
  const int output = recorder_.pipe(Stream::out);
  const int errors = recorder_.pipe(Stream::err);
  or_failure(workload_.name, [&] {
    job_.emplace(commands_for(workload_, context_, output, errors), context_.jobs);
  });
  started_ = Clock::now();
}

bool RunningWorkload::wait(Deadline until, Seconds timeout) {
  if (!job_) return true;
  const Deadline deadline = after(timeout - age());
  const auto status =
      or_failure(workload_.name, [&] { return job_->wait(std::min(until, deadline)); });
  if (!status && !passed(deadline)) {
    recorder_.flush();
    return false;
  }
  job_.reset();  // The job ends first, so that all of its output reaches the file.
  recorder_.flush();
  require_success(workload_.name, status, timeout,
                  output_file(workload_, context_.directory, "err"));
  return true;
}

void RunningWorkload::request_report() {
  if (job_) job_->tell("stop\n");
  started_ = Clock::now();
  wait(Deadline::max(), workload_.timeout);
}

bool RunningWorkload::has_come_up() const {
  const std::string_view line = workload_.has_flows() ? kMeasuringLine : kStartedLine;
  const std::string text =
      read_file(output_file(workload_, context_.directory, workload_.has_flows() ? "out" : "err"),
                SourceFile::kMaxBytes);
  std::size_t missing =
      workload_.is_launched()
          ? workload_.placement(context_.campaign.required_site(), context_.placeholders).total()
          : 1;
  for (std::size_t at = text.find(line); at != std::string::npos && missing > 0;
       at = text.find(line, at + 1)) {
    --missing;
  }
  return missing == 0;
}

void RunningWorkload::abandon_last_start() {
  job_.reset();
  const std::string errors = recorder_.cut_back(Stream::err, sizes_at_start_.second);
  write_all(create_output(workload_, context_, "cut").get(),
            errors + recorder_.cut_back(Stream::out, sizes_at_start_.first), context_.directory);
}

}  // namespace ibccsweep
