#pragma once

#include <deque>
#include <optional>

#include "run/agenda.hpp"
#include "search/adaptive.hpp"

namespace ibccsweep {

/// What to run next: first the grid or the search, and then its leaders again. It goes by the
/// results alone, so a resumed run goes on as if it had never stopped.
class Schedule {
 public:
  /// `results` must be the index's own, which grow as trials are recorded.
  Schedule(const Campaign& campaign, const Grid& grid, const Results& results, bool retry_failed,
           const std::vector<Hint>& hints);

  /// With the trials of earlier runs.
  [[nodiscard]] std::uint64_t planned() const { return planned_; }
  /// Of those, at the start.
  [[nodiscard]] std::uint64_t left() const { return left_; }

  [[nodiscard]] bool is_done();
  std::optional<Slot> next();
  /// The slot that is likely to come after `skipped` more. Null where that depends on results.
  const Slot* peek(std::size_t skipped);

 private:
  void catch_up();
  void take_note(const Trial& trial);
  [[nodiscard]] std::size_t repeats_asked_for(const Trial& trial) const;
  [[nodiscard]] Observation observation_of(std::uint64_t point) const;
  [[nodiscard]] bool has_run(const Slot& slot) const { return done_.contains(slot.key()); }

  std::optional<Slot> choose();
  std::optional<Slot> search();
  [[nodiscard]] std::optional<Slot> baseline_before(const Values& axes) const;
  std::vector<std::uint64_t> leaders();
  void plan_confirmation();

  const Campaign& campaign_;
  const Grid& grid_;
  const Results& results_;
  Effort effort_;
  Agenda agenda_;
  std::optional<Scatter> scatter_;
  std::optional<AdaptiveSearch> adaptive_;
  std::uint64_t planned_ = 0;
  std::uint64_t left_ = 0;

  std::size_t noted_ = 0;
  std::set<std::string> done_;
  std::map<std::uint64_t, std::map<unsigned, Observation>> tried_;  ///< by point and repeat
  std::optional<std::uint64_t> unfinished_;                         ///< a point that lacks repeats
  std::uint64_t since_baseline_ = 0;
  unsigned controls_ = 0;
  unsigned failed_baselines_ = 0;  ///< in a row
  // Only a confirmation that comes after all exploring counts, so --extend makes for a new one.
  std::uint64_t confirmed_ = 0;
  unsigned highest_repeat_ = 0;
  unsigned repeats_before_confirmation_ = 0;

  std::deque<Slot> queue_;  ///< what is decided: retries, and at the end the confirmation
  /// Retries that could not be applied. They wait until all else is explored, so as not to block
  /// it.
  std::deque<Slot> postponed_;
  bool exploring_ = true;
};

}  // namespace ibccsweep
