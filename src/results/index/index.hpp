#pragma once

#include <optional>

#include "results/index/results.hpp"
#include "results/index/writer_lock.hpp"

namespace ibccsweep {

/// Whether a run has begun there.
bool has_results(const Path& directory);

/// What a results directory holds right now. Takes no lock and writes nothing, so it works while a
/// run is writing. Throws InputError if there are no results.
Results read_results(const Path& directory);

/// Makes the results directory `destination`, which appears whole or not at all. `fill` gets the
/// place of the draft, which has a folder for trials, and returns the records. Throws InputError if
/// `destination` holds anything.
Results create_results(const Path& destination, const std::function<Results(const Path&)>& fill);

/// The one writer of a results directory.
///
/// Records are appended to index.jsonl, which is the truth. index.db is built from them in memory
/// and published by rename. No reader can see half of anything, and nothing needs a file lock.
class Index {
 public:
  /// Takes over what `directory` holds. If that is nothing, nothing is created before `begin`.
  explicit Index(Path directory);
  Index(const Index&) = delete;
  Index& operator=(const Index&) = delete;
  /// Publishes what is new.
  ~Index();

  [[nodiscard]] const Path& directory() const { return directory_; }
  [[nodiscard]] const Results& results() const { return results_; }

  void begin(Run run);
  /// The next trial, with its number and an empty directory.
  [[nodiscard]] Trial open_trial(Slot slot) const;
  const Trial& record(Trial trial);
  /// Replaces all records at once.
  void rewrite(Results results);
  /// Brings index.db up to date.
  void publish();
  /// The same if anything is new, for when a failure must stop nothing.
  void publish_or_warn() noexcept;

 private:
  void open_log(std::size_t whole_bytes);
  void append(const std::string& record);
  void write_log(const Results& results);
  /// If someone has removed, replaced or cut the log, writes it again from memory and keeps their
  /// version beside it. Throws Error if the whole directory has been taken away.
  void repair_log();

  Path directory_;
  std::optional<WriterLock> lock_;
  Results results_;
  Descriptor log_;
  std::size_t log_bytes_ = 0;
  FileAccess log_access_;
  bool published_ = true;
  Deadline next_sync_;
  Deadline next_publication_;
};

}  // namespace ibccsweep
