#include "sweep/reparse.hpp"

#include "support/signals.hpp"
#include "sweep/resume.hpp"
#include "sweep/trial_scorer.hpp"

namespace ibccsweep {

void reparse(Index& index, const Campaign& campaign) {
  Results results = index.results();
  const Run& stored = results.latest();
  Run run = describe_run(campaign, stored.planned_trials, {{"action", "reparse"}});
  run.definition = reinterpreted(stored, campaign);
  run.space = stored.space;
  if (const auto base = find_in(stored.facts, "base_file")) run.facts["base_file"] = *base;
  run.fixed = stored.fixed;
  run.occupations = stored.occupations;
  run.base_cc = stored.base_cc;
  run.model_version = results.latest().model_version;
  run.unsharded_trials = stored.unsharded_trials;
  results.runs.push_back(std::move(run));

  const auto earlier = results.earlier_attempts();
  TrialScorer scorer(campaign, index.directory());
  // Baselines are read first, because one that was retried is recorded after the trials that are
  // compared with it.
  for (const bool baselines : {true, false}) {
    for (Trial& trial : results.trials) {
      throw_if_interrupted();
      if (!trial.completed || trial.slot.baseline.has_value() != baselines) continue;
      if (earlier.contains(&trial)) continue;  // Otherwise its slot would count twice.
      for (const Workload& workload : campaign.workloads) {
        const Path output = index.directory() / trial.directory() / (workload.name + ".out");
        if (scorer.has_run(trial, workload) && !exists(output)) {
          throw InputError(
              "{} is gone, so the metrics of its trial cannot be read again; nothing was changed",
              output.string());
        }
      }
      scorer.assess(trial);
    }
  }
  index.rewrite(std::move(results));
}

void catch_up_with_baselines(Index& index, const Campaign& campaign) {
  if (!campaign.goals.uses_baseline()) return;
  Results results = index.results();
  TrialScorer scorer(campaign, index.directory());
  for (const Trial& trial : results.trials) scorer.observe(trial);
  bool changed = false;
  for (Trial& trial : results.trials) {
    if (trial.status != Status::ok) continue;
    const auto before = std::tuple(trial.score, trial.violations, trial.complaint());
    scorer.score(trial);
    changed = changed || before != std::tuple(trial.score, trial.violations, trial.complaint());
  }
  if (changed) index.rewrite(std::move(results));
}

}  // namespace ibccsweep
