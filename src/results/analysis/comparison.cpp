#include "results/analysis/comparison.hpp"

#include <cmath>

#include "results/analysis/metrics.hpp"
#include "results/analysis/selection.hpp"
#include "results/analysis/standings.hpp"

namespace ibccsweep {
namespace {

/// Returns the axes of either run that the other run also has, as an axis or as a fixed setting.
Strings shared_axes(const Run& first, const Run& second) {
  Strings names;
  for (const auto& [own, other] : {std::pair(&first, &second), std::pair(&second, &first)}) {
    for (const std::string& name : own->space.names()) {
      const bool known = other->space.find(name) != nullptr || other->fixed.contains(name);
      if (known && !contains(names, name)) names.push_back(name);
    }
  }
  return names;
}

std::vector<Cell> values_on(const Strings& axes, const Standing& standing, const Run& run) {
  std::vector<Cell> cells;
  for (const std::string& axis : axes) {
    cells.push_back(standing.trials.front()->find(axis, run.fixed));
  }
  return cells;
}

std::string joined_texts(const std::vector<Cell>& cells) {
  std::string key;
  for (const Cell& cell : cells) key += cell.value_or(Value()).text + '\0';
  return key;
}

Strings unlike_conditions(const Run& first, const Run& second, const std::string& metric) {
  Strings warnings;
  for (const auto& [key, value] : first.definition) {
    const auto other = find_in(second.definition, key);
    const bool matters =
        key.starts_with("settings.") || key.starts_with("cct.") ||
        (metric == "score" && (key == "objective.maximize" || key == "objective.minimize"));
    if (matters && other && other != value) {
      warnings.push_back("the runs differ in " + key + ", so their points may not be comparable");
    }
  }
  if (metric == "score" && first.direction != second.direction) {
    warnings.emplace_back(
        "one run maximizes its score, and one minimizes it, so their scores are not comparable");
  }
  if (first.is_simulated() && second.is_simulated() &&
      first.model_version != second.model_version) {
    warnings.push_back(
        fmt::format("the runs were simulated by versions {} and {} of the model, so a difference "
                    "may be the model's",
                    first.model_version, second.model_version));
  }
  return warnings;
}

std::optional<double> rank_correlation_of(std::span<const BeforeAndAfter> figures) {
  std::vector<double> before;
  std::vector<double> after;
  for (const BeforeAndAfter& figure : figures) {
    before.push_back(figure.before.mean);
    after.push_back(figure.after.mean);
  }
  return rank_correlation(before, after);
}

}  // namespace

Comparison::Comparison(const Results& first, const Results& second, const std::string& name,
                       std::optional<double> least)
    : metric(metric_called(first, name).name),
      warnings(unlike_conditions(first.latest(), second.latest(), metric)) {
  for (const Results* results : {&first, &second}) {
    sources.emplace_back(source_of(*results));
    verified.push_back(results->is_verified());
    if (const auto unsettled = unsettled_among(results->current_trials())) {
      warnings.push_back(fmt::format("in {}, {}", sources.size() == 1 ? 'a' : 'b', *unsettled));
    }
  }
  const std::string second_metric = metric_called(second, name).name;
  const Direction direction = Metric::of(first.latest(), metric).direction;
  const Strings axes = shared_axes(first.latest(), second.latest());
  const Standings ours(first);
  const Standings theirs(second);
  std::multimap<std::string, const Standing*> by_values;
  for (const auto& [point, standing] : theirs.points) {
    by_values.emplace(joined_texts(values_on(axes, standing, second.latest())), &standing);
  }

  table.columns = {"point_a", "point_b"};
  table.columns.insert(table.columns.end(), axes.begin(), axes.end());
  table.columns.insert(table.columns.end(),
                       {"a", "b", "difference", "percent", "p", "significant", "judgement"});
  std::vector<BeforeAndAfter> figures;
  std::vector<const Slot*> slots;  // by row
  for (const auto& [point, standing] : ours.points) {
    const auto values = values_on(axes, standing, first.latest());
    for (auto [match, end] = by_values.equal_range(joined_texts(values)); match != end; ++match) {
      const auto a = standing.summary(metric);
      const auto b = match->second->summary(second_metric);
      if (a && !b && least) {
        note_regression(match->second->slot,
                        fmt::format("was {:.4g}, and now has no value", a->mean));
      }
      if (!a || !b) continue;
      figures.push_back({*a, *b, direction});
      slots.push_back(&match->second->slot);
      auto& row =
          table.rows.emplace_back(std::vector{standing.trials.front()->find("point", {}),
                                              match->second->trials.front()->find("point", {})});
      row.insert(row.end(), values.begin(), values.end());
      const double difference = b->mean - a->mean;
      row.insert(row.end(),
                 {Value::of(a->mean), Value::of(b->mean), Value::of(difference),
                  a->mean != 0 ? Cell(Value::of(100 * difference / std::abs(a->mean))) : Cell()});
    }
  }
  judge_rows(figures, slots, least);
  if (least) check_whole(second);
  if (table.rows.empty() && regressions.empty()) {
    throw InputError(
        "the two runs share no point that has {} in both, so there is nothing to compare", metric);
  }
  rank_correlation = rank_correlation_of(figures);
}

void Comparison::judge_rows(std::span<const BeforeAndAfter> figures,
                            std::span<const Slot* const> slots, std::optional<double> least) {
  const auto judgements = judge(figures, {.tolerance = least ? 1 - *least : kUsualTolerance});
  for (std::size_t row = 0; row < judgements.size(); ++row) {
    const Judgement& judgement = judgements[row];
    // A gate must not pass on noise, so a loss fails it whether or not it is beyond chance.
    if (least && judgement.loses_more_than_tolerated) {
      note_regression(*slots[row], fmt::format("was {:.4g}, and is {:.4g}",
                                               figures[row].before.mean, figures[row].after.mean));
    }
    // The scatter of a model says nothing of how far it may be from a measurement.
    if (sources[0] == sources[1] && judgement.p_value) {
      table.rows[row].insert(
          table.rows[row].end(),
          {Value::of(*judgement.p_value), Value::flag(judgement.is_beyond_chance),
           Value::word(std::string(kRulings[judgement.ruling]))});
      significant += judgement.is_beyond_chance ? 1 : 0;
    }
    table.rows[row].resize(table.columns.size());
  }
}

void Comparison::note_regression(const Slot& slot, const std::string& fault) {
  const Slot point{.point = slot.point, .axes = slot.axes};
  regressions.push_back(fmt::format("{}: {} {}", point.full_label(), metric, fault));
}

/// A run that stopped early counts as a regression, even if every trial that it made is good.
void Comparison::check_whole(const Results& second) {
  if (sources[0] != sources[1]) {
    throw InputError(
        "--fail-below cannot hold {} and {} numbers against each other; compare two runs of the "
        "same kind, or leave out --fail-below",
        kNumberSources[sources[0]], kNumberSources[sources[1]]);
  }
  const auto attempts = second.last_attempts();
  const auto done =
      std::ranges::count_if(attempts, [](const auto& attempt) { return attempt.second->ran(); });
  const Run& run = second.latest();
  // A search that finishes below its budget lowers `planned_trials`, so it is not caught here.
  if (std::cmp_less(done, run.planned_trials)) {
    regressions.push_back(fmt::format("only {} of {} trials are done", done, run.planned_trials));
  }
}

}  // namespace ibccsweep
