#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "sweep/search/trial_budget.hpp"

namespace ibccsweep {

/// One of `count` parts of a campaign's points, dealt out in turn.
struct Shard {
  std::uint64_t number = 1;  ///< from 1
  std::uint64_t count = 1;

  /// `2/8`. `0/8` is the same as `8/8`, so that shards may be counted from either.
  static Shard parse(std::string_view text);
};

/// The part of a campaign that one run is to try.
struct Share {
  std::optional<std::vector<std::uint64_t>> points;  ///< nothing for all
  Shard shard;
  std::vector<std::uint64_t>
      baselines_only;  ///< These points are not run, but their baselines are.
};

/// The points of a campaign that satisfy `where`, within a share. Keeps three bits per point, never
/// the points. Of a space that is too large to list it keeps nothing, and only a search or a replay
/// can use it.
class Grid {
 public:
  /// Throws InputError if `where` admits no point, or one whose values do not go together.
  explicit Grid(const Campaign& campaign, const Share& share = {});

  /// Whether `where` admits the point, be it in this run's share or not.
  [[nodiscard]] bool admits(std::uint64_t point) const;
  [[nodiscard]] std::uint64_t points() const { return points_; }
  /// The baseline trials of one round.
  [[nodiscard]] std::uint64_t baselines() const;
  [[nodiscard]] const TrialBudget& budget() const { return budget_; }
  [[nodiscard]] std::uint64_t trials() const { return budget_.trials(); }

  /// Counts the trials of all shards together.
  [[nodiscard]] std::uint64_t unsharded_trials() const { return unsharded_trials_; }

  /// Walks all slots, a round per repeat: its baselines, then its points in a seeded random order,
  /// with controls between them.
  class Cursor {
   public:
    explicit Cursor(const Grid& grid) : grid_(grid) {}
    std::optional<Slot> next();

   private:
    const Grid& grid_;
    unsigned repeat_ = 1;
    std::uint64_t step_ = 0;
    std::uint64_t since_baseline_ = 0;
    unsigned controls_ = 0;
  };

 private:
  /// Throws InputError if `where` admits a point whose values the mechanism refuses.
  [[nodiscard]] bool where_admits(std::uint64_t point) const;
  void list_points(const Share& share);
  void sample_points();
  [[nodiscard]] std::uint64_t point_at(std::uint64_t place) const {
    return replayed_.empty() ? place : replayed_[place];
  }

  const Campaign& campaign_;
  CampaignRules::PointCheck check_;
  std::vector<std::uint64_t> replayed_;  ///< the share's points, if the space is too large to list
  // The next three have a bit for each point in `replayed_`, or if that is empty, in the space.
  std::vector<bool> admitted_;
  std::vector<bool> chosen_;
  /// The first chosen point of each combination of the other axes, which gets the baselines.
  std::vector<bool> leads_;
  std::uint64_t points_ = 0;
  std::uint64_t combinations_ = 0;
  std::uint64_t unsharded_trials_ = 0;
  TrialBudget budget_;
};

}  // namespace ibccsweep
