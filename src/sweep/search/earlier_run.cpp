#include "sweep/search/earlier_run.hpp"

#include "results/analysis/standings.hpp"
#include "support/hash.hpp"
#include "support/log.hpp"

namespace ibccsweep {
namespace {

std::vector<const Standing*> ranking_in(const Standings& standings) {
  auto ranking = standings.contenders();
  if (!ranking.empty()) return ranking;
  throw InputError(
      "--from: no point of that run is feasible and has a score; if its campaign has no objective, "
      "add one and run ibccsweep reparse");
}

void require_axes(const Run& other, const Campaign& campaign) {
  for (const std::string& name : campaign.sweep.space.names()) {
    if (other.space.find(name) == nullptr && !other.fixed.contains(name)) {
      throw InputError("--from: that run has no {}, which this campaign sweeps", name);
    }
  }
}

std::uint64_t counterpart(const Space& space, const Values& theirs) {
  if (const auto point = space.find_point(theirs)) return *point;
  Strings lacking;
  Strings all;
  for (const Axis& axis : space.axes()) {
    const Value& value = theirs.at(axis.name);
    all.push_back(axis.name + '=' + value.text);
    if (!contains(axis.values, value)) lacking.push_back(all.back());
  }
  throw InputError("has {}, which this sweep lacks", join(lacking.empty() ? all : lacking, " "));
}

/// Throws InputError if this campaign would run their point with other CC settings.
void require_same_settings(const Run& other, const Values& theirs, const Campaign& campaign) {
  for (const auto& [name, ours] : campaign.sweep.fixed) {
    const auto value = find_in(theirs, name);
    if (value && value != ours && find_parameter(name) && other.space.find(name) != nullptr) {
      throw InputError("has {}={}, and this campaign fixes it at {}; sweep it here too", name,
                       value->text, ours.text);
    }
  }
  if (!theirs.contains("cct")) return;
  const std::string table = "cct." + theirs.at("cct").text;
  if (campaign.definition.contains(table) &&
      find_in(other.definition, table) != campaign.definition.at(table)) {
    throw InputError("has a table {} whose entries differ from this campaign's",
                     theirs.at("cct").text);
  }
}

}  // namespace

std::vector<std::uint64_t> leading_points(const Results& other, std::size_t count,
                                          const Campaign& campaign) {
  const Run& run = other.latest();
  const Standings standings(other);
  const auto ranking = ranking_in(standings);
  require_axes(run, campaign);
  for (const auto& [name, theirs] : run.fixed) {
    const auto ours = find_in(campaign.sweep.fixed, name);
    if (!ours || ours == theirs) continue;
    log::warning("--from: that run had {}={}, but this campaign has {}", name, theirs.text,
                 ours->text);
  }

  for (const std::string& name : run.space.names()) {
    if (find_parameter(name) || campaign.sweep.space.find(name) != nullptr) continue;
    log::warning(
        "--from: that run swept {}, but this campaign does not, so its points may score "
        "differently here",
        name);
  }
  if (const auto unsettled = std::ranges::count_if(other.trials, &Trial::is_unsettled);
      unsettled > 0) {
    log::warning("--from: {} of that run had not settled, so its ranking may be wrong",
                 counted(unsettled, "trial"));
  }

  std::vector<std::uint64_t> points;
  for (auto next = ranking.begin(); next != ranking.end() && points.size() < count; ++next) {
    const Values theirs = run.parameters((*next)->slot.axes);
    try {
      require_same_settings(run, theirs, campaign);
      const std::uint64_t point = counterpart(campaign.sweep.space, theirs);
      const Values ours = campaign.sweep.parameters(campaign.sweep.space.at(point));
      const Lookup lookup = [&](const std::string& name) { return find_in(ours, name); };
      if (!contains(points, point) &&
          (!campaign.schedule.where || campaign.schedule.where->holds(lookup))) {
        points.push_back(point);
      }
    } catch (const InputError& error) {
      throw InputError("--from: point {} of that run {}", (*next)->slot.point.value_or(0),
                       error.what());
    }
  }
  if (points.empty()) throw InputError("--from: `where` excludes that run's ranked points");
  return points;
}

std::vector<Hint> hints_from(const Results& other, const Campaign& campaign) {
  const Run& run = other.latest();
  const Standings standings(other);
  const auto ranking = ranking_in(standings);
  require_axes(run, campaign);
  const auto merit_of = [&](const Standing& standing) {
    return Merit::of(standing.trials, standings.direction).value.value_or(0);
  };

  // Every look-up reads all hints, so a large run gives only its best points and a sample of
  // others.
  constexpr std::size_t kMostHints = 3000;
  const std::size_t stride = 1 + (standings.points.size() / kMostHints);
  const double good = merit_of(*ranking[std::min<std::size_t>(ranking.size() - 1, 200)]);
  std::vector<Hint> hints;
  for (const auto& [point, standing] : standings.points) {
    const bool counts = Merit::of(standing.trials, standings.direction).counts();
    const double merit = merit_of(counts ? standing : *ranking.back());
    if (merit <= good && mix(point, 0) % stride != 0) continue;
    const Values theirs = run.parameters(standing.slot.axes);
    Values axes;
    for (const std::string& name : campaign.sweep.space.names()) axes[name] = theirs.at(name);
    if (const auto table = find_in(axes, "cct");
        !table || campaign.sweep.basis.tables.contains(table->text)) {
      hints.push_back({std::move(axes), merit});
    }
  }
  if (hints.empty()) throw InputError("--from: that run tried none of this campaign's cct tables");
  log::info("the search is guided by {} of an earlier run", counted(hints.size(), "point"));
  return hints;
}

}  // namespace ibccsweep
