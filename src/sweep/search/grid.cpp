#include "sweep/search/grid.hpp"

#include <map>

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
    : campaign_(campaign),
      admitted_(campaign.sweep.space.size()),
      chosen_(campaign.sweep.space.size(), !share.points),
      leads_(campaign.sweep.space.size()) {
  for (const std::uint64_t point : share.points.value_or(std::vector<std::uint64_t>())) {
    chosen_[point] = true;
  }
  const Space& space = campaign.sweep.space;
  const auto alike = first_alike(space);
  std::vector<bool> seen(space.size());
  Space::Coordinates at;
  const Lookup lookup = [&](const std::string& name) {
    const Axis* axis = space.find(name);
    return axis != nullptr ? axis->values[at[axis->dimension]] : campaign.sweep.fixed.at(name);
  };

  std::vector<bool> seen_in_any(space.size());
  std::uint64_t dealt = 0;
  for (std::uint64_t point = 0; point < space.size(); ++point) {
    throw_if_interrupted();
    at = space.coordinates(point);
    admitted_[point] = !campaign.schedule.where || campaign.schedule.where->holds(lookup);
    chosen_[point] = chosen_[point] && admitted_[point];
    if (!chosen_[point]) continue;

    std::uint64_t combination = 0;
    for (std::size_t d = 0; d < at.size(); ++d) {
      combination = (combination * space.shape()[d]) + alike[d][at[d]];
    }
    unsharded_trials_ += campaign.schedule.repeats *
                         (1 + (seen_in_any[combination] ? 0 : campaign.schedule.baselines.size()));
    seen_in_any[combination] = true;
    chosen_[point] = dealt++ % share.shard.count == share.shard.number - 1;
    if (!chosen_[point]) continue;
    ++points_;
    if (seen[combination]) continue;
    seen[combination] = leads_[point] = true;
    ++combinations_;
  }
  if (dealt == 0) {
    throw InputError(campaign.place("where"),
                     fmt::format("where holds for none of the {}", counted(space.size(), "point")));
  }
  if (share.shard.count > 1 && !share.points && campaign.schedule.search.budget) {
    throw InputError(campaign.place("search.budget"),
                     "a search with a budget cannot be split into shards");
  }
  budget_ = TrialBudget::of(campaign, points_, baselines(), share.points || share.shard.count > 1);
}

std::uint64_t Grid::baselines() const {
  return combinations_ * campaign_.schedule.baselines.size();
}

std::optional<Slot> Grid::Cursor::next() {
  const Campaign& campaign = grid_.campaign_;
  const std::uint64_t size = campaign.sweep.space.size();
  // A round passes over the points once for each kind of baseline, and once for their own sake.
  for (; repeat_ <= campaign.schedule.repeats; ++repeat_, step_ = since_baseline_ = 0) {
    while (step_ < size * (campaign.schedule.baselines.size() + 1)) {
      const std::uint64_t pass = step_ / size;
      std::uint64_t point = step_++ % size;
      if (pass < campaign.schedule.baselines.size()) {
        if (!grid_.leads_[point]) continue;
        return Slot{std::nullopt, campaign.schedule.baselines[pass], repeat_,
                    campaign.sweep.space.other_axes(campaign.sweep.space.at(point))};
      }
      point = Shuffle(size, mix(repeat_, campaign.schedule.search.seed))[point];
      if (!grid_.chosen_[point]) continue;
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
