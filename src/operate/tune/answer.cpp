#include "operate/tune/answer.hpp"

#include <cmath>

#include "report/wording.hpp"

namespace ibccsweep::tuning {
namespace {

using Describe = std::function<Recommendation::Option(const Remedy&)>;

std::string from_and_to(const Change& change) {
  return fmt::format("from {} to {}", amount_in_words(change.before, change.metric.unit),
                     amount_in_words(change.after, change.metric.unit));
}

void list_options(const Evidence& evidence, const Appraisal* chosen, const Describe& describe,
                  Recommendation& answer) {
  for (const Appraisal& appraisal : evidence.weighing.options) {
    Recommendation::Option option = describe(appraisal.remedy);
    while (std::ranges::count(answer.options, option.name, &Recommendation::Option::name) > 0) {
      option.name = "other " + option.name;
    }
    option.gain = appraisal.factor() - 1;
    option.worst_loss = appraisal.worst_loss();
    if (option.worst_loss > 0) option.worst_case = worst_of(appraisal.losses).full_description();
    option.is_measured = appraisal.is_measured;
    option.is_chosen = &appraisal == chosen;
    answer.options.push_back(std::move(option));
  }
}

void list_scenarios(const Weighing& weighing, const Appraisal& shown, Recommendation& answer) {
  const bool has_own_traffic = weighing.scenarios.front().origin == Scenario::Origin::traffic_file;
  std::map<std::string, int> uses;
  for (const Scenario& scenario : weighing.scenarios) {
    const bool is_found = scenario.origin == Scenario::Origin::attack;
    const Changes& changes = is_found ? shown.losses : shown.changes;
    for (const Measure& measure : scenario.measures) {
      // A measured loss comes after the simulated one.
      const auto found =
          std::ranges::find(changes.rbegin(), changes.rend(), measure.name, &Change::name);
      if (found == changes.rend()) continue;
      Change& change = (is_found ? answer.checks : answer.scenarios).emplace_back(*found);
      const bool is_beside_target = scenario.measures.front().is_target &&
                                    measure.ideal == std::nullopt &&
                                    !measure.metric.ends_with("latency_us");
      const bool is_short_victim =
          scenario.is_brief && !has_own_traffic && &measure == &scenario.measures.front();
      change.is_headline = measure.is_target || is_beside_target || is_short_victim;
      if (const int count = ++uses[change.full_description()]; count > 1) {
        change.description += fmt::format(", case {}", count);
      }
    }
  }
}

std::string verdict_to_change(const Appraisal& chosen, const std::string& remedy,
                              const Path& config, const Recommendation& answer) {
  const Change target = chosen.best_target();
  const Change worst = worst_of(chosen.losses);
  const bool is_measured = answer.advice == Recommendation::Advice::deploy;
  return fmt::format(
      "{} {}: {}{} runs {} with {}. It goes {}. {}", is_measured ? "Deploy" : "Try",
      config.string(), is_measured ? "" : "in the model, ", target.full_description(),
      speed_in_words(target.factor()), remedy, from_and_to(target),
      loss_of(worst) < 0.0005 ? "No loss was found."
                              : fmt::format("The worst loss that was found is {:.1f}%, in {}.",
                                            100 * loss_of(worst), worst.full_description()));
}

std::string verdict_to_keep(const Evidence& evidence, double tolerance, const Describe& describe) {
  if (evidence.noisy_rounds) {
    return fmt::format(
        "Keep what you have. A remedy seems to gain, but after {} the measurements are too noisy "
        "to tell whether that is real, and costs at most {:g}% "
        "elsewhere. Tune again with a new -o, on a quieter fabric or with a greater --tolerate.",
        counted(*evidence.noisy_rounds, "round"), 100 * tolerance);
  }
  std::string verdict = fmt::format(
      "Keep what you have. {}No remedy was found that gains {:g}%, and costs no more than {:g}% "
      "anywhere.",
      evidence.obstacle_to_cc ? *evidence.obstacle_to_cc + ' ' : "", 100 * kWorthAChange,
      100 * tolerance);
  const Appraisal* closest = nullptr;
  for (const Appraisal& option : evidence.weighing.options) {
    if (option.has_gain() && option.worst_loss() > tolerance &&
        (closest == nullptr || option.worst_loss() < closest->worst_loss())) {
      closest = &option;
    }
  }
  if (closest == nullptr) return verdict;
  const Change target = closest->best_target();
  return fmt::format("{0} With {1}, {2} runs {3}, but there is a loss of {5:.1f}% in {4}.{6}",
                     verdict, describe(closest->remedy).name, target.full_description(),
                     speed_in_words(target.factor()), worst_of(closest->losses).full_description(),
                     100 * closest->worst_loss(),
                     closest->worst_loss() < 1 ? " --tolerate allows a greater loss." : "");
}

void note_on_today(const Weighing& weighing, const Appraisal* chosen, Recommendation& answer) {
  if (weighing.is_today_worse_than_off) {
    std::string note =
        "Today's CC is worse than none. Some traffic is fast only because it slows other jobs, so "
        "losses in the built-in scenarios are counted against CC off.";
    if (const Change given_up = worst_of(chosen != nullptr ? chosen->changes : Changes());
        loss_of(given_up) > kUsualTolerance) {
      note += fmt::format(" Against today, {} gives up most, and goes {}.",
                          given_up.full_description(), from_and_to(given_up));
    }
    answer.notes.push_back(note);
  }
  if (!weighing.unsettled_today.empty()) {
    answer.notes.push_back(
        fmt::format("Under today's settings, these had not settled when the simulation ended, so "
                    "they may do better in the long run: {}.",
                    join_some(weighing.unsettled_today, 3, "; ")));
  }
}

void note_on_making_room(const Weighing& weighing, const Appraisal& chosen, double tolerance,
                         Recommendation& answer) {
  const Change most =
      most_room_made({most_room_made(chosen.losses),
                      find_in(weighing.most_room, chosen.remedy).value_or(Change())});
  if (-most.gain() <= tolerance) return;
  answer.verdict += fmt::format(
      " Jobs that have to share a link with freed traffic give up as much as {:.0f}%, which is not "
      "counted as a loss.",
      -100 * most.gain());
  answer.notes.push_back(
      fmt::format("Of the jobs that make room for freed traffic, {} gives up most, and goes {}. In "
                  "the traffic of --traffic, that would count as a loss.",
                  most.full_description(), from_and_to(most)));
}

void note_on_others(const Evidence& evidence, const Appraisal* chosen, double tolerance,
                    const Describe& describe, Recommendation& answer) {
  for (const Appraisal& option : evidence.weighing.options) {
    if (chosen != nullptr && option.worst_loss() > tolerance && option.worst_loss() < 1 &&
        option.factor() > chosen->factor() * (1 + kClearEffect)) {
      answer.notes.push_back(
          fmt::format("A greater gain has its price: another option makes the targets {}, but "
                      "loses {:.1f}% or more. --tolerate allows a greater loss.",
                      speed_in_words(option.factor()), 100 * option.worst_loss()));
    }
    const bool is_better =
        option.passes(tolerance) &&
        (chosen == nullptr || option.factor() > chosen->factor() * (1 + kAsGood));
    if (!is_better) continue;
    answer.notes.push_back(fmt::format("In the model, {} does better, but {}.",
                                       describe(option.remedy).name,
                                       option.remedy.cc == Remedy::Cc::against
                                           ? "`tune` recommends only configs that it has written"
                                           : "this site could not measure it"));
  }
  if (chosen != nullptr) note_on_making_room(evidence.weighing, *chosen, tolerance, answer);
  if (chosen != nullptr && evidence.obstacle_to_cc) {
    answer.notes.push_back(*evidence.obstacle_to_cc);
  }
  if (chosen != nullptr && chosen->remedy.moves_storage) {
    answer.notes.emplace_back(
        "Only traffic that asks OpenSM for a path follows the new SL, as Lustre's and other RDMA "
        "CM connections do. Open connections keep their "
        "old SL until they are made again. MPI and NCCL do not ask, and stay on SL 0.");
  }
}

}  // namespace

void give_answer(const Evidence& evidence, const Appraisal* chosen, const Path& config,
                 double tolerance, const Describe& describe, Recommendation& answer) {
  const Weighing& weighing = evidence.weighing;
  if (chosen != nullptr) {
    answer.advice =
        chosen->is_measured ? Recommendation::Advice::deploy : Recommendation::Advice::try_it;
  }
  answer.verdict = chosen != nullptr
                       ? verdict_to_change(*chosen, describe(chosen->remedy).name, config, answer)
                       : verdict_to_keep(evidence, tolerance, describe);
  list_options(evidence, chosen, describe, answer);
  list_scenarios(weighing, chosen != nullptr ? *chosen : weighing.options.front(), answer);

  answer.evidence = evidence.sentences;
  if (answer.evidence.empty() && !evidence.obstacle_to_cc) {
    answer.evidence.emplace_back("Nothing was measured on a fabric.");
  }
  answer.evidence.push_back(fmt::format(
      "The model tried {} in {}, and {} in {}. Today's figures are those of settled traffic, but "
      "for the short hotspot.",
      counted(weighing.trials, "CC setting"), counted(weighing.scenarios.size(), "scenario"),
      counted(weighing.mixes, "mix of jobs", "mixes of jobs"),
      counted(weighing.attacks, "attack")));
  answer.evidence.back() += " An attack runs one or two jobs, each on hosts of its own.";
  note_on_today(weighing, chosen, answer);
  note_on_others(evidence, chosen, tolerance, describe, answer);
  std::ranges::copy(evidence.notes, std::back_inserter(answer.notes));
}

}  // namespace ibccsweep::tuning
