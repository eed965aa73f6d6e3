#pragma once

#include <set>

#include "results/analysis/standings.hpp"
#include "results/analysis/trial_values.hpp"
#include "results/index/results.hpp"

namespace ibccsweep {

/// How a point did. Higher is better.
struct Observation {
  std::uint64_t point = 0;
  std::optional<double> merit;  ///< nothing if its trials failed
  bool feasible = true;
  /// The margin is the share by which the tightest constraint holds, or fails if it is negative. It
  /// is unset if the point was dropped before any constraint failed.
  std::optional<double> margin;
};

/// What the trials so far mean for the choice of the next. It follows from the results alone, so a
/// resumed run goes on as if it had never stopped.
class TrialHistory {
 public:
  /// `results` must be the index's own, which grow as trials are recorded.
  TrialHistory(const Campaign& campaign, const Results& results)
      : campaign_(campaign), results_(results), values_(campaign) {}

  /// Takes in the trials that are new, and calls `observe` for each that completes a point's
  /// repeats.
  void catch_up(const std::function<void(std::uint64_t point)>& observe);

  [[nodiscard]] bool has_run(const Slot& slot) const { return done_.contains(slot.key()); }
  [[nodiscard]] bool has_tried(std::uint64_t point) const { return tried_.contains(point); }
  [[nodiscard]] std::uint64_t slots_done() const { return done_.size(); }

  // These two leave out trials that confirm a point.
  [[nodiscard]] Observation observation_of(std::uint64_t point) const;
  [[nodiscard]] std::vector<std::uint64_t> ranked_points() const;

  /// Returns the point's merit in the first `rounds` rounds of the latest confirmation.
  [[nodiscard]] Merit confirmed_merit(std::uint64_t point, unsigned rounds) const;

  /// The latest point, if it lacks repeats.
  std::optional<std::uint64_t> unfinished;
  std::uint64_t points_since_baseline = 0;
  unsigned controls = 0;
  unsigned failed_baselines = 0;  ///< in a row
  /// Counts the confirmation trials since the last exploring one, so --extend starts a new count.
  std::uint64_t confirmed = 0;
  unsigned highest_repeat = 0;
  unsigned repeats_before_confirmation = 0;

 private:
  /// Returns whether the trial's point now has all its repeats.
  bool take_note(std::size_t index);
  [[nodiscard]] std::optional<double> margin_of(const Trial& trial) const;
  [[nodiscard]] Merit merit_of(std::uint64_t point) const;
  [[nodiscard]] std::size_t repeats_asked_for(const Trial& trial) const;

  const Campaign& campaign_;
  const Results& results_;
  TrialValues values_;
  std::size_t noted_ = 0;
  std::set<std::string> done_;  ///< by Slot::key
  /// By point and repeat, the index of the last trial that ran.
  std::map<std::uint64_t, std::map<unsigned, std::size_t>> tried_;
  std::map<std::uint64_t, std::map<unsigned, std::size_t>> confirmations_;
};

}  // namespace ibccsweep
