#include "sweep/search/grid.hpp"

#include <map>
#include <set>

#include "support/hash.hpp"
#include "support/signals.hpp"
#include "sweep/search/shuffle.hpp"

namespace ibccsweep {
namespace {

/// For each position in each dimension, the first position with the same values of the other axes.
std::vector<Space::Coordinates> first_alike(const Space& space) {
  std::vector<Space::Coordinates> result(space.shape().size());
  for (std::size_t d = 0; d < result.size(); ++d) {
    std::vector<const Axis*> others;
    for (const Axis& axis : space.axes()) {
      if (axis.dimension == d && !axis.sets_cc) others.push_back(&axis);
    }
    std::map<std::string, std::size_t> firsts;
    for (std::size_t position = 0; position < space.shape()[d]; ++position) {
      std::string key;
      for (const Axis* axis : others) key += axis->values[position].text + '\0';
      result[d].push_back(firsts.emplace(key, position).first->second);
    }
  }
  return result;
}

}  // namespace

Shard Shard::parse(std::string_view text) {
  const auto parts = split(text, '/');
  if (parts.size() != 2) throw InputError("--shard \"{}\" is not of the form 2/8", printable(text));
  const std::uint64_t count = parse_integer("the number of shards", parts[1], 1, Space::kMaxPoints);
  const std::uint64_t number = parse_integer("shard", parts[0], 0, count);
  return {number == 0 ? count : number, count};
}

Grid::Grid(const Campaign& campaign, const Share& share)
    : campaign_(campaign), check_(campaign.mechanism->rules.point_check(campaign.sweep)) {
  const Space& space = campaign.sweep.space;
  if (!space.is_listable() && share.points) replayed_ = *share.points;
  if (space.is_listable() || share.points) {
    list_points(share);
  } else {
    if (campaign.schedule.search.method == SearchMethod::grid) {
      space.require_listable(campaign.place("sweep"));
    }
    sample_points();
  }
  if (share.shard.count > 1 && !share.points && campaign.schedule.search.budget) {
    throw InputError(
        campaign.place("search.budget"),
        "a search with a budget cannot be split into shards; remove the budget, or --shard");
  }
  // Counts are capped at a number that no budget comes near, so that their sums cannot overflow.
  constexpr std::uint64_t kCountless = 1000 * Space::kMaxPoints;
  budget_ =
      TrialBudget::of(campaign, std::min(points_, kCountless), std::min(baselines(), kCountless),
                      share.points || share.shard.count > 1);
}

bool Grid::admits(std::uint64_t point) const {
  return campaign_.sweep.space.is_listable() ? admitted_[point] : where_admits(point);
}

bool Grid::where_admits(std::uint64_t point) const {
  const auto& where = campaign_.schedule.where;
  if (!where && !check_) return true;
  const Space& space = campaign_.sweep.space;
  const Space::Coordinates at = space.coordinates(point);
  const Lookup lookup = [&](const std::string& name) {
    const Axis* axis = space.find(name);
    return axis != nullptr ? axis->values[at[axis->dimension]]
                           : find_in(campaign_.sweep.fixed, name);
  };
  if (where && !where->holds(lookup)) return false;
  const auto conflict = check_ ? check_(lookup) : std::nullopt;
  if (!conflict) return true;
  if (points_ > 0 && !space.is_listable()) {
    return false;  // a conflict that the sample missed must not end a running search
  }
  throw InputError(campaign_.place(conflict->parameter), conflict->text);
}

void Grid::list_points(const Share& share) {
  const Space& space = campaign_.sweep.space;
  const SchedulePlan& schedule = campaign_.schedule;
  const std::uint64_t size = space.is_listable() ? space.size() : replayed_.size();
  admitted_.resize(size);
  leads_.resize(size);
  chosen_.resize(size, !share.points || !space.is_listable());
  if (share.points && space.is_listable()) {
    for (const std::uint64_t point : *share.points) chosen_[point] = true;
  }

  const auto alike = first_alike(space);
  std::map<std::uint64_t, std::uint64_t> replayed_combinations;
  std::vector<bool> seen(size);
  std::vector<bool> seen_in_any(size);
  std::uint64_t dealt = 0;
  for (std::uint64_t place = 0; place < size; ++place) {
    throw_if_interrupted();
    admitted_[place] = where_admits(point_at(place));
    chosen_[place] = chosen_[place] && admitted_[place];
    if (!chosen_[place]) continue;

    const Space::Coordinates at = space.coordinates(point_at(place));
    std::uint64_t combination = 0;
    for (std::size_t d = 0; d < at.size(); ++d) {
      combination = (combination * space.shape()[d]) + alike[d][at[d]];
    }
    if (!replayed_.empty()) {
      combination = replayed_combinations.emplace(combination, place).first->second;
    }
    unsharded_trials_ +=
        schedule.repeats * (1 + (seen_in_any[combination] ? 0 : schedule.baselines.size()));
    seen_in_any[combination] = true;
    chosen_[place] = dealt++ % share.shard.count == share.shard.number - 1;
    if (!chosen_[place]) continue;
    if (contains(share.baselines_only, point_at(place))) {
      chosen_[place] = false;
      unsharded_trials_ -= schedule.repeats;
    } else {
      ++points_;
    }
    if (seen[combination]) continue;
    seen[combination] = leads_[place] = true;
    ++combinations_;
  }
  if (dealt == 0) {
    throw InputError(campaign_.place("where"), fmt::format("`where` holds for none of the {}",
                                                           counted(space.size(), "point")));
  }
}

/// Estimates how many points `where` admits.
void Grid::sample_points() {
  constexpr std::uint64_t kSample = 20'000;
  const Space& space = campaign_.sweep.space;
  const Shuffle shuffle(space.size(), 0);
  std::uint64_t admitted = 0;
  for (std::uint64_t i = 0; i < kSample; ++i) admitted += where_admits(shuffle[i]) ? 1 : 0;
  if (admitted == 0) {
    throw InputError(campaign_.place("where"),
                     fmt::format("`where` holds for none of a sample of {} points, and the sweep "
                                 "is too large to check whole",
                                 grouped(kSample)));
  }
  points_ = admitted == kSample ? space.size() : space.size() / kSample * admitted;
  combinations_ = 1;
  for (const Space::Coordinates& firsts : first_alike(space)) {
    combinations_ *= std::set(firsts.begin(), firsts.end()).size();
  }
}

std::uint64_t Grid::baselines() const {
  return combinations_ * campaign_.schedule.baselines.size();
}

std::optional<Slot> Grid::Cursor::next() {
  const Campaign& campaign = grid_.campaign_;
  const std::uint64_t size = grid_.chosen_.size();
  // A round passes over the points once for each kind of baseline, and once more to run them.
  for (; repeat_ <= campaign.schedule.repeats; ++repeat_, step_ = since_baseline_ = 0) {
    while (step_ < size * (campaign.schedule.baselines.size() + 1)) {
      const std::uint64_t pass = step_ / size;
      std::uint64_t place = step_++ % size;
      if (pass < campaign.schedule.baselines.size()) {
        if (!grid_.leads_[place]) continue;
        return Slot{
            std::nullopt, campaign.schedule.baselines[pass], repeat_,
            campaign.sweep.space.other_axes(campaign.sweep.space.at(grid_.point_at(place)))};
      }
      place = Shuffle(size, mix(repeat_, campaign.schedule.search.seed))[place];
      if (!grid_.chosen_[place]) continue;
      const std::uint64_t point = grid_.point_at(place);
      if (!grid_.budget_.spacing.is_due(since_baseline_)) {
        ++since_baseline_;
        return Slot{point, std::nullopt, repeat_, campaign.sweep.space.at(point)};
      }
      --step_;
      since_baseline_ = 0;
      return control_slot(campaign, campaign.sweep.space.at(point),
                          campaign.schedule.repeats + ++controls_);
    }
  }
  return std::nullopt;
}

}  // namespace ibccsweep
