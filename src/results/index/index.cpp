#include "results/index/index.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <fstream>

#include "results/index/database.hpp"
#include "results/index/records.hpp"
#include "support/hash.hpp"
#include "support/log.hpp"

namespace ibccsweep {
namespace {

using namespace std::chrono_literals;

constexpr const char* kLog = "index.jsonl";
constexpr const char* kDatabase = "index.db";
constexpr const char* kTrials = "trials";

/// A database of a newer release is refused, because we would replace it with an older schema.
void refuse_newer_database(const Path& directory) {
  if (const int version = database_version(directory / kDatabase); version > kIndexVersion) {
    throw InputError("{} has schema version {}, and this ibccsweep reads up to {}; use a newer one",
                     (directory / kDatabase).string(), version, kIndexVersion);
  }
}

ParsedLog read_log(const Path& directory) {
  std::ifstream log(directory / kLog, std::ios::binary);
  if (!log) throw_errno("cannot read " + (directory / kLog).string());
  return parse_log(log, directory / kLog);
}

}  // namespace

bool has_results(const Path& directory) {
  return exists(directory / kLog) && !is_empty(directory / kLog);
}

Results read_results(const Path& directory) {
  Results results = exists(directory / kLog) ? read_log(directory).results : Results();
  if (results.runs.empty()) {
    throw InputError("{} holds no results: {}", directory.string(),
                     is_directory(directory) ? fmt::format("no run is recorded in {}", kLog)
                                             : "it is not a results directory");
  }
  return results;
}

Results create_results(const Path& destination, const std::function<Results(const Path&)>& fill) {
  const Path target = weakly_canonical(absolute(destination) / "").parent_path();
  if (exists(target) && (!is_directory(target) || !is_empty(target))) {
    throw InputError("{} exists already; name a new directory", destination.string());
  }
  const Path draft =
      target.parent_path() / fmt::format(".{}.{}", target.filename().string(), random_token());
  try {
    create_directories(draft / kTrials);
    Results results = fill(draft);
    write_file(draft / kLog, "");
    Index(draft).rewrite(results);
    rename(draft, target);
    return results;
  } catch (...) {
    discard(draft);
    throw;
  }
}

Index::Index(Path directory) : directory_(std::move(directory)) {
  if (exists(directory_ / kLog)) {
    lock_.emplace(directory_);
    refuse_newer_database(directory_);
    ParsedLog log = read_log(directory_);
    results_ = std::move(log.results);
    log_bytes_ = log.whole_bytes;
    return;
  }
  if (exists(directory_) && !is_directory(directory_)) {
    throw InputError("{} is not a directory", directory_.string());
  }
  for (const char* name : {kDatabase, kTrials}) {
    if (!exists(directory_ / name)) continue;
    throw InputError(
        "{} holds {} but no {}, so ibccsweep will not write there; choose another directory",
        directory_.string(), name, kLog);
  }
}

Index::~Index() { publish_or_warn(); }

void Index::publish_or_warn() noexcept {
  try {
    repair_log();
    if (!published_) publish();
  } catch (const std::exception& error) {
    log::error("cannot bring {} up to date: {}", kDatabase, error.what());
  }
}

void Index::begin(Run run) {
  if (!lock_) {
    create_directories(directory_);
    lock_.emplace(directory_);
    if (exists(directory_ / kLog)) {
      throw InputError("another run has just written to {}", directory_.string());
    }
  }
  if (!log_) open_log(log_bytes_);
  append((log_bytes_ == 0 ? header_record() : "") + to_record(run));
  results_.runs.push_back(std::move(run));
  create_directory(directory_ / kTrials);
  publish();
}

void Index::open_log(std::size_t whole_bytes) {
  log_ = open_file(directory_ / kLog, O_WRONLY | O_CREAT | O_APPEND);
  log_bytes_ = whole_bytes;
  log_access_ = FileAccess::of(directory_ / kLog);
  if (::ftruncate(log_.get(), static_cast<off_t>(whole_bytes)) != 0) {
    throw_errno("cannot repair the index");
  }
}

void Index::repair_log() {
  if (!log_) return;
  const Path path = directory_ / kLog;
  struct stat ours{};
  struct stat found{};
  const bool is_there = ::stat(path.c_str(), &found) == 0;
  if (is_there && ::fstat(log_.get(), &ours) == 0 && found.st_ino == ours.st_ino &&
      std::cmp_equal(found.st_size, log_bytes_)) {
    return;
  }
  if (!lock_ || !lock_->is_held()) {
    throw Error("{} was removed or moved during the run", directory_.string());
  }
  if (is_there) {
    const Path kept =
        fmt::format("{}.displaced-{}", path.string(), digest(read_file(path)).substr(0, 8));
    rename(path, kept);
    log::warning("someone changed {} during the run; wrote it again, and kept their version as {}",
                 path.string(), kept.string());
  } else {
    log::warning("someone removed {} during the run; wrote it again", path.string());
  }
  write_log(results_);
}

void Index::append(const std::string& record) {
  repair_log();
  try {
    write_all(log_.get(), record, directory_ / kLog);
  } catch (const Error&) {
    open_log(log_bytes_);  // This cuts off the half record, so that the next is not joined to it.
    throw;
  }
  log_bytes_ += record.size();
  published_ = false;
}

Trial Index::open_trial(Slot slot) const {
  Trial trial{.number = results_.trials.empty() ? 1 : results_.trials.back().number + 1,
              .run = results_.runs.size(),
              .slot = std::move(slot),
              .started = format_timestamp(std::chrono::system_clock::now())};
  const Path place = directory_ / trial.directory();
  if (!create_directory(place)) {  // An earlier run was killed in the middle of this trial.
    remove_all(place);
    create_directory(place);
  }
  return trial;
}

const Trial& Index::record(Trial trial) {
  append(to_record(trial));
  results_.trials.push_back(std::move(trial));
  if (passed(next_publication_)) {
    publish();
  } else if (passed(next_sync_)) {
    // A record that is written survives a kill. Syncing limits what a power cut can lose to 100 ms.
    sync_file(log_.get(), directory_ / kLog);
    next_sync_ = after(100ms);
  }
  return results_.trials.back();
}

void Index::rewrite(Results results) {
  repair_log();
  log_access_ = FileAccess::of(directory_ / kLog);
  write_log(results);
  results_ = std::move(results);
  publish();
}

void Index::write_log(const Results& results) {
  std::string text = header_record();
  auto trial = results.trials.begin();
  for (std::size_t number = 0; const Run& run : results.runs) {
    text += to_record(run);
    for (++number; trial != results.trials.end() && trial->run <= number; ++trial) {
      text += to_record(*trial);
    }
  }
  replace_file(directory_ / kLog, text, log_access_);
  open_log(text.size());
}

void Index::publish() {
  const auto start = Clock::now();
  if (log_) sync_file(log_.get(), directory_ / kLog);
  replace_file(directory_ / kDatabase, build_database(results_));
  published_ = true;
  // A larger index takes longer to publish. Waiting 100 times as long as it took keeps the cost
  // at 1% of the run.
  next_publication_ = after(std::max<Seconds>(1s, 100 * (Clock::now() - start)));
}

}  // namespace ibccsweep
