#include "run/leaders.hpp"

#include <numeric>

#include "support/log.hpp"

namespace ibccsweep {
namespace {

/// The other run's points, the best first. Of equals, the lower number comes first.
std::vector<std::uint64_t> ranked_points(const Results& results) {
  std::map<std::uint64_t, std::vector<double>> scores;
  for (const auto& [key, trial] : results.last_attempts()) {
    if (trial->slot.point && trial->score) scores[*trial->slot.point].push_back(*trial->score);
  }
  std::vector<std::pair<double, std::uint64_t>> ranking;
  for (const auto& [point, own] : scores) {
    const double mean = std::reduce(own.begin(), own.end()) / static_cast<double>(own.size());
    ranking.emplace_back(results.latest().maximize ? -mean : mean, point);
  }
  std::ranges::sort(ranking);
  std::vector<std::uint64_t> points;
  for (const auto& [score, point] : ranking) points.push_back(point);
  return points;
}

/// `theirs` has all parameters of the other run's point.
Space::Coordinates place_in(const Space& space, const Values& theirs) {
  Space::Coordinates place;
  for (std::size_t dimension = 0; dimension < space.shape().size(); ++dimension) {
    Strings wanted;
    std::vector<std::size_t> positions(space.shape()[dimension]);
    std::iota(positions.begin(), positions.end(), 0);
    for (const Axis& axis : space.axes()) {
      if (axis.dimension != dimension) continue;
      const auto value = find_in(theirs, axis.name);
      if (!value) throw InputError("has no {}, which this campaign sweeps", axis.name);
      wanted.push_back(axis.name + '=' + value->text);
      std::erase_if(positions, [&](std::size_t at) { return axis.values[at] != *value; });
    }
    if (positions.empty()) throw InputError("has {}, which this sweep lacks", join(wanted, " "));
    place.push_back(positions.front());
  }
  return place;
}

/// A point that is tried under other CC settings would not be that point.
void require_same_settings(const Run& other, const Values& theirs, const Campaign& campaign) {
  for (const auto& [name, ours] : campaign.fixed) {
    const auto value = find_in(theirs, name);
    if (value && value != ours && find_parameter(name) && other.space.find(name) != nullptr) {
      throw InputError("has {}={}, and this campaign fixes it at {}; sweep it here too", name,
                       value->text, ours.text);
    }
  }
  const std::string table = "cct." + theirs.at("cct").text;
  if (campaign.definition.contains(table) &&
      find_in(other.definition, table) != campaign.definition.at(table)) {
    throw InputError("has a table {} with other entries than this campaign's",
                     theirs.at("cct").text);
  }
}

}  // namespace

std::vector<std::uint64_t> leading_points(const Results& other, std::size_t count,
                                          const Campaign& campaign) {
  const Run& run = other.latest();
  const auto ranking = ranked_points(other);
  if (ranking.empty()) {
    throw InputError(
        "--from: no point of that run has a score; give its campaign an objective, and reparse it");
  }
  for (const auto& [name, theirs] : run.fixed) {
    const auto ours = find_in(campaign.fixed, name);
    if (!ours || ours == theirs) continue;
    log::warning("--from: that run had {}={}, and this campaign has {}", name, theirs.text,
                 ours->text);
  }

  for (const std::string& name : run.space.names()) {
    if (find_parameter(name) || campaign.space.find(name) != nullptr) continue;
    log::warning(
        "--from: that run swept {}, and this campaign does not, so its points may do otherwise "
        "here",
        name);
  }
  if (const auto unsettled = std::ranges::count_if(other.trials, &Trial::is_unsettled);
      unsettled > 0) {
    log::warning("--from: {} of that run had not settled, and may deserve another rank",
                 counted(unsettled, "trial"));
  }

  std::vector<std::uint64_t> points;
  for (auto next = ranking.begin(); next != ranking.end() && points.size() < count; ++next) {
    Values theirs = run.space.at(*next);
    theirs.insert(run.fixed.begin(), run.fixed.end());
    try {
      require_same_settings(run, theirs, campaign);
      const std::uint64_t point = campaign.space.number(place_in(campaign.space, theirs));
      const Values ours = campaign.parameters(campaign.space.at(point));
      const Lookup lookup = [&](const std::string& name) { return find_in(ours, name); };
      if (!contains(points, point) && (!campaign.where || campaign.where->holds(lookup))) {
        points.push_back(point);
      }
    } catch (const InputError& error) {
      throw InputError("--from: point {} of that run {}", *next, error.what());
    }
  }
  if (points.empty()) throw InputError("--from: where admits none of that run's points");
  return points;
}

}  // namespace ibccsweep
