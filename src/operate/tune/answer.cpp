#include "operate/tune/answer.hpp"

#include <cmath>

#include "operate/tune/scenario_builder.hpp"

namespace ibccsweep::tuning {
namespace {

using Change = Recommendation::Change;

void list_changes(const StageFindings& findings, const Standing& standing, Recommendation& answer) {
  for (Change& change : findings.changes(standing)) {
    (change.assumption.empty() ? answer.scenarios : answer.checks).push_back(std::move(change));
  }
  if (const Strings unsettled = findings.unsettled(findings.baseline()); !unsettled.empty()) {
    answer.notes.push_back(fmt::format(
        "Under today's settings, rates were still changing when the simulation ended. Long-lived "
        "traffic may do much better today than these figures say: {}.",
        join_some(unsettled, 4, "; ")));
  }
}

/// Whole numbers from 100 on, so that none has an exponent.
std::string three_digits(double value) {
  return value < 100 ? fmt::format("{:.3g}", value) : fmt::format("{:.0f}", value);
}

std::string described(const Change& change) {
  return change.description + (change.assumption.empty() ? "" : ", with " + change.assumption);
}

std::string what_it_costs(const Change& change) {
  return fmt::format("takes \"{}\" from {} to {} {}", described(change),
                     three_digits(change.before), three_digits(change.after),
                     kMetricUnits[change.metric.unit]);
}

}  // namespace

void advise_change(const StageFindings& findings, const Standing& winner, const Path& config,
                   Recommendation& answer) {
  answer.settings = findings.results().latest().parameters(winner.slot.axes);
  list_changes(findings, winner, answer);
  const Change& victim = answer.scenarios.front();
  const double loss = 100 * findings.tradeoff(winner).worst_loss;
  answer.verdict =
      fmt::format("{} takes {} from {:.3g} to {:.3g} Gb/s, and {}.",
                  answer.advice == Recommendation::Advice::deploy
                      ? fmt::format("Deploy {}. It", config.string())
                      : fmt::format("Try {} on your fabric. In the model, it", config.string()),
                  victim.description, victim.before, victim.after,
                  loss < 0.05 ? "no scenario loses anything"
                              : fmt::format("no scenario loses more than {:.1f}%", loss));
  // A victim that gains nothing under the main assumptions either is plain to see in the table.
  const auto is_futile = [&](const Change& check) {
    return check.is_victim && check.gain() < kWorthAChange &&
           std::ranges::any_of(
               answer.scenarios,
               [&](const Change& main) {
                 return main.description == check.description && main.gain() >= kWorthAChange;
               });
  };
  if (const auto futile = std::ranges::find_if(answer.checks, is_futile);
      futile != answer.checks.end()) {
    answer.notes.push_back(
        fmt::format("The gain is not certain: with {}, a victim gains next to nothing. Only a "
                    "measurement can tell which holds for your fabric.",
                    futile->assumption));
  }
  if (const Strings unsettled = findings.unsettled(winner); !unsettled.empty()) {
    answer.notes.push_back(
        fmt::format("Under these settings, rates were still changing when the simulation ended, so "
                    "these figures are less sure: {}.",
                    join_some(unsettled, 4, "; ")));
  }
}

void say_how_soon(const StageFindings& check, const Candidate& winner, Recommendation& answer) {
  const Scenario& hotspot = check.widest_hotspot();
  for (const auto& [point, standing] : check.standings().points) {
    if (check.candidate(standing) != winner) continue;
    if (const auto time = check.time_to_free(standing)) {
      answer.notes.push_back(
          fmt::format("In the model, {} has half of its gain within {:.0f} ms of the hotspot's "
                      "start. Beside a shorter hotspot it may gain little.",
                      hotspot.measures[0].description, std::ceil(time->count() * 1e3)));
    }
  }
}

void advise_keep(const StageFindings& findings, Recommendation& answer) {
  list_changes(findings, findings.baseline(), answer);
  answer.verdict = fmt::format(
      "Keep what you have. No setting was found that speeds up the victims of a hotspot by {:g}%, "
      "and costs no more than {:g}% anywhere.",
      100 * kWorthAChange, 100 * findings.tolerance());
  if (const auto open = findings.points_that(StageFindings::Assessment::too_noisy); !open.empty()) {
    answer.verdict = fmt::format(
        "Keep what you have. A candidate makes victims {:.2g} times as fast, but after {} the "
        "measurements are too noisy to tell whether that is real, and costs at most {:g}% "
        "elsewhere. Tune again with a new -o, on a quieter fabric or with a greater --tolerate.",
        findings.victim_factor(*open.front()), counted(open.front()->trials.size(), "round"),
        100 * findings.tolerance());
    return;
  }
  const Standing* fastest = nullptr;
  for (const auto& [point, standing] : findings.standings().points) {
    if (standing.summary() && (fastest == nullptr || findings.victim_factor(standing) >
                                                         findings.victim_factor(*fastest))) {
      fastest = &standing;
    }
  }
  if (fastest == nullptr || findings.victim_factor(*fastest) <= 1 + kWorthAChange) return;
  const Change worst = std::ranges::min(findings.changes(*fastest), {}, &Change::gain);
  if (!worst.judgement.loses_more_than_tolerated) return;
  answer.notes.push_back(
      fmt::format("The best candidate makes victims {:.2g} times as fast, but {}.{}",
                  findings.victim_factor(*fastest), what_it_costs(worst),
                  worst.gain() > -1 ? " --tolerate allows a greater loss." : ""));
}

void report_failed_trials(const StageFindings& measured, Recommendation& answer) {
  const auto& trials = measured.results().trials;
  const auto is_failure = [](const Trial& trial) { return trial.slot.point && trial.has_failed(); };
  const auto first = std::ranges::find_if(trials, is_failure);
  if (first == trials.end()) return;
  const std::string sentence =
      fmt::format("{} of the candidates failed on the site. The first was trial {}: {}",
                  counted(std::ranges::count_if(trials, is_failure), "trial"), first->number,
                  first->complaint());
  if (measured.standings().ranked().empty()) {
    throw Error(
        "no candidate could be measured, so there is no answer; mend the cause, and tune again "
        "with a new -o. {}",
        sentence);
  }
  answer.notes.push_back(
      "A candidate whose trials fail more often than today's is never recommended. " + sentence);
}

void compare_with_cc_off(const StageFindings& check, const Standing& chosen,
                         Recommendation& answer) {
  if (check.cc_off() == nullptr) return;
  auto changes = check.changes(*check.cc_off(), chosen);
  std::erase_if(changes, [&](const Change& change) {
    return !change.assumption.empty() || change.judgement.ruling != Ruling::real_loss;
  });
  if (changes.empty()) return;
  answer.verdict += fmt::format(
      " But in the model, {} CC is worse than none in {}. At worst it {}. To look for settings "
      "that do no harm against CC off, tune a dump of this fabric with no --base.",
      answer.proposes_change() ? "even the tuned" : "your present",
      counted(changes.size(), "scenario"),
      what_it_costs(std::ranges::min(changes, {}, &Change::gain)));
}

void compare_with_own_level(const StageFindings& check, const Standing& chosen,
                            Recommendation& answer) {
  const auto apart = check.baseline().summary(kOwnLevelMetric);
  const Change victim = check.changes(chosen).front();
  if (!apart || apart->mean < (1 + kWorthAChange) * victim.after) return;
  answer.notes.push_back(
      fmt::format("A service level of its own would cure the victim better: {:.3g} Gb/s in the "
                  "model, against {:.3g}. If you know which traffic makes the hotspots, such as "
                  "storage, give it another SL and virtual "
                  "lane; see `ibccsweep init qos`.",
                  apart->mean, victim.after));
}

void compare_with_model(const StageFindings& check, const StageFindings& measured,
                        Recommendation& answer) {
  std::map<Candidate, double> foretold;
  for (const auto& [point, standing] : check.standings().points) {
    foretold[check.candidate(standing)] = check.victim_factor(standing);
  }
  std::vector<double> model;
  std::vector<double> site;
  Strings pairs;
  for (const auto& [point, standing] : measured.standings().points) {
    if (!standing.summary()) continue;
    model.push_back(foretold.at(measured.candidate(standing)));
    site.push_back(measured.victim_factor(standing));
    pairs.push_back(
        fmt::format("{:.3g} in the model and {:.3g} on the site", model.back(), site.back()));
  }
  const auto agreement = rank_correlation(model, site);
  answer.notes.push_back(fmt::format(
      "How many times as fast each candidate makes the victims: {}.{}", join(pairs, "; "),
      agreement ? fmt::format(
                      " The two orders agree by {:.2f}, where 1 is the same order and 0 is chance.",
                      *agreement)
                : ""));
}

}  // namespace ibccsweep::tuning
