// For any campaign under any search, and any sequence of interrupts, resumes, --extend and
// --retry-failed: no trial is lost or doubled, and the answer is that of an unbroken run.

#include "results/analysis/verdict.hpp"
#include "tests/property.hpp"
#include "tests/sweep/pretended_run.hpp"

namespace ibccsweep {
namespace {

/// What a campaign file says, as far as the schedule is concerned.
struct Design {
  SearchMethod method = static_cast<SearchMethod>(pick(0, 2));
  unsigned thresholds = pick(2, 5);
  unsigned rates = pick(1, 4);
  unsigned variants = pick(1, 2);
  unsigned repeats = pick(1, 3);
  unsigned budget = method == SearchMethod::grid ? 0 : pick(24, 45);
  bool confirms = pick(0, 1) == 1;
  unsigned baseline_every = pick(0, 1) * pick(2, 5);
  bool minimizes = pick(0, 1) == 1;
  unsigned seed = pick(1, 1000);

  [[nodiscard]] Campaign campaign() const {
    const std::string text = fmt::format(
        "sweep: {{threshold: {{from: 1, to: {}}}, marking_rate: {{from: 1, to: {}}}, var_a: "
        "{{from: 1, to: {}}}}}\n"
        "repeats: {}\nobjective: {{{}: trial}}\nsearch: {{method: {}, seed: {}{}{}{}}}\n",
        thresholds, rates, variants, repeats, minimizes ? "minimize" : "maximize",
        kSearchMethods[method], seed, budget > 0 ? fmt::format(", budget: {}", budget) : "",
        confirms ? ", confirm: 2" : "",
        baseline_every > 0 ? fmt::format(", baseline_every: {}", baseline_every) : "");
    RC_LOG() << text;
    return campaign_from(text);
  }

  /// What `--extend` allows.
  void grow() {
    thresholds += pick(0, 2);
    repeats += pick(0, 1);
    if (budget > 0) budget += pick(12, 20);
  }

  /// Depends on the values alone, since an extension numbers its points differently. No two tie.
  [[nodiscard]] double score(const Slot& slot) const {
    if (!slot.point) return 0;
    const auto axis = [&](const char* name) { return slot.axes.at(name).number.value(); };
    return std::sin(seed + (1.7 * axis("threshold")) + (0.53 * axis("marking_rate")) +
                    (0.11 * axis("var_a")));
  }
};

/// The labels of the trials that ran, in order.
Strings trials_run(const Results& results) {
  Strings labels;
  for (const Trial& trial : results.trials) {
    if (trial.ran()) labels.push_back(trial.slot.full_label());
  }
  return labels;
}

std::map<std::string, int> count_by_slot(const Results& results, Status status) {
  std::map<std::string, int> counts;
  for (const Trial& trial : results.trials) {
    if (trial.status == status) ++counts[trial.slot.key()];
  }
  return counts;
}

std::string winner_of(const Results& results) {
  const Standings standings(results);
  std::string values;
  for (const auto& [name, value] : Conclusion(standings).winner->slot.axes) {
    values += value.text + ' ';
  }
  return values;
}

/// Runs and resumes to the end. A run ends between two trials, or within one, which is then left
/// with one of the statuses `cut`. Only the first run gets the flags, as with a user who forgets
/// them.
void run_with_breaks(const Design& design, Results& results, PretendedRun run,
                     const std::vector<Status>& cut,
                     const std::function<bool(const Slot&)>& fails = nullptr) {
  const Campaign campaign = design.campaign();
  run.perform = [&](Trial& trial) {
    const unsigned chance = pick(0, 11);
    if (chance == 0) {
      trial.status = *rc::gen::elementOf(cut);
    } else if (fails && fails(trial.slot)) {
      trial.status = Status::failed;
    } else {
      trial.score = design.score(trial.slot);
    }
    return chance > 1;
  };
  for (int runs = 0; !run(campaign, results); ++runs) {
    RC_ASSERT(runs < 200);
    run.extend = false;
  }
}

/// Every slot that was begun has one ok trial, which is its last, and a further run finds nothing
/// to do.
void check_finished(const Design& design, const Results& results) {
  const auto ok = count_by_slot(results, Status::ok);
  for (const auto& [key, last] : results.last_attempts()) {
    RC_ASSERT(last->status == Status::ok);
    RC_ASSERT(ok.at(key) == 1);
  }
  Results again = results;
  RC_ASSERT(PretendedRun{[](Trial&) { return false; }}(design.campaign(), again));
}

TEST(Schedule, RunsTheSameTrialsInTheSameOrderHoweverOftenItIsInterrupted) {
  for_all(90, [] {
    const Design design;
    const Results unbroken =
        play(design.campaign(), [&](const Slot& slot) { return design.score(slot); });
    Results results;
    run_with_breaks(design, results, {}, {Status::interrupted});
    RC_ASSERT(trials_run(results) == trials_run(unbroken));
    RC_ASSERT(winner_of(results) == winner_of(unbroken));
    RC_ASSERT(design.budget == 0 || unbroken.trials.size() <= design.budget);
    check_finished(design, results);
  });
}

TEST(Schedule, DropsTheWorstLeadersRoundByRoundWithinALargeBudget) {
  for_all(12, [] {
    Design design;
    design.method = SearchMethod::random;
    design.thresholds = design.rates = 15;
    design.variants = design.repeats = 1;
    design.confirms = false;
    design.budget = pick(100, 120);
    const Results unbroken =
        play(design.campaign(), [&](const Slot& slot) { return design.score(slot); });
    Results results;
    run_with_breaks(design, results, {}, {Status::interrupted});
    RC_ASSERT(trials_run(results) == trials_run(unbroken));
    RC_ASSERT(unbroken.trials.size() == design.budget);

    const Standings standings(unbroken);
    std::vector<std::size_t> rounds;
    for (const Standing* point : standings.ranked()) {
      rounds.push_back(point->confirmation(standings.confirmation_start).trials.size());
    }
    rounds.resize(9);
    RC_ASSERT(rounds == (std::vector<std::size_t>{6, 6, 4, 3, 2, 2, 1, 1, 0}));
    RC_ASSERT(Conclusion(standings).confirmed);
    RC_ASSERT(Conclusion(standings).winner == standings.ranked().front());

    design.budget += pick(13, 60);
    run_with_breaks(design, results, {.extend = true}, {Status::interrupted});
    check_finished(design, results);
    RC_ASSERT(trials_run(results).size() <= design.budget);
  });
}

TEST(Schedule, ComesBackToSettingsThatWereNotApplied) {
  for_all(60, [] {
    const Design design;
    Results results;
    run_with_breaks(design, results, {}, {Status::interrupted, Status::not_applied});
    check_finished(design, results);
    RC_ASSERT(winner_of(results) == winner_of(play(design.campaign(), [&](const Slot& slot) {
                return design.score(slot);
              })));
  });
}

TEST(Schedule, RetriesEachFailureOnceAndOnlyWhenAsked) {
  for_all(60, [] {
    const Design design;
    const unsigned unlucky = pick(0, 2);
    Results results;
    run_with_breaks(design, results, {}, {Status::interrupted}, [&](const Slot& slot) {
      return slot.point && (*slot.point + slot.repeat) % 3 == unlucky;
    });
    const auto failed = count_by_slot(results, Status::failed);
    for (const auto& [key, count] : failed) RC_ASSERT(count == 1);

    run_with_breaks(design, results, {.retry_failed = true},
                    {Status::interrupted, Status::not_applied});
    check_finished(design, results);
    RC_ASSERT(count_by_slot(results, Status::failed) == failed);
    if (design.budget == 0 && !design.confirms) {
      RC_ASSERT(winner_of(results) == winner_of(play(design.campaign(), [&](const Slot& slot) {
                  return design.score(slot);
                })));
    }
  });
}

TEST(Schedule, KeepsWhatWasMeasuredThroughExtensions) {
  for_all(60, [] {
    Design design;
    Results results;
    run_with_breaks(design, results, {}, {Status::interrupted});
    for (unsigned extensions = pick(1, 2); extensions > 0; --extensions) {
      design.grow();
      run_with_breaks(design, results, {.extend = true}, {Status::interrupted});
      check_finished(design, results);
    }

    // With scores that have no noise, the winner is the best point that was ever tried.
    const Direction direction = results.latest().direction;
    double best = -1;
    for (const Trial& trial : results.trials) {
      if (trial.slot.point && trial.score) best = std::max(best, direction * *trial.score);
    }
    const Standings standings(results);
    RC_ASSERT(direction * design.score(Conclusion(standings).winner->slot) == best);

    if (design.budget > 0) return;
    RC_ASSERT(standings.points.size() == design.thresholds * design.rates * design.variants);
    for (const auto& [point, standing] : standings.points) {
      RC_ASSERT(standing.trials.size() >= design.repeats);
    }
  });
}

}  // namespace
}  // namespace ibccsweep
