#include "operate/tune/appraiser.hpp"

#include "operate/tune/in_parallel.hpp"
#include "operate/tune/scenario_length.hpp"

namespace ibccsweep::tuning {

Appraiser::Appraiser(Simulate simulate, std::vector<Scenario> scenarios, double tolerance,
                     bool has_cc_today)
    : simulate_(std::move(simulate)),
      scenarios_(std::move(scenarios)),
      tolerance_(tolerance),
      has_cc_today_(has_cc_today) {
  for (const Scenario& scenario : scenarios_) {
    if (scenario.has_target()) first_targets_.insert(scenario.name);
  }
  if (has_cc_today) weigh_today();
}

void Appraiser::weigh_today() {
  const bool has_own_traffic = scenarios_.front().origin == Scenario::Origin::traffic_file;
  const auto all = in_parallel<Changes>(scenarios_.size(), [&](std::size_t place) {
    return against_today(Remedy::off(), scenarios_[place], kAnswerLength);
  });
  Changes changes;
  for (std::size_t place = 0; place < all.size(); ++place) {
    for (std::size_t figure = 0; figure < all[place].size(); ++figure) {
      Change& change = changes.emplace_back(all[place][figure]);
      Measure& measure = scenarios_[place].measures[figure];
      const bool is_harmed =
          change.factor() > 1 + kClearEffect && !measure.metric.ends_with("latency_us");
      if (is_harmed && !has_own_traffic && !scenarios_[place].is_brief) {
        measure.is_target = change.is_target = true;
      }
    }
  }
  is_today_worse_than_off_ = factor_of_targets(changes) > 1 + kAsGood;
}

Simulation Appraiser::settled_today(const Scenario& scenario) const {
  return simulate_(Remedy::today(),
                   until_settled(scenario, first_targets_.contains(scenario.name) ? kPacketsToSettle
                                                                                  : kMostPackets));
}

Simulation Appraiser::today(const Scenario& scenario, unsigned length) const {
  Simulation usual = simulate_(Remedy::today(), lengthened(scenario, length));
  if (!has_cc_today_ || usual.is_settled || scenario.is_brief ||
      scenario.origin == Scenario::Origin::attack) {
    return usual;
  }
  // The usual look has the same random pauses as the remedy's, so it is better unless it is wrong.
  Simulation settled = settled_today(scenario);
  for (std::size_t figure = 0; figure < std::min(usual.figures.size(), settled.figures.size());
       ++figure) {
    if (std::abs(settled.figures[figure] - usual.figures[figure]) >
        kUnsettledBy * usual.figures[figure]) {
      return settled;
    }
  }
  usual.is_settled = settled.is_settled;
  return usual;
}

Strings Appraiser::unsettled_today() const {
  Strings descriptions;
  for (const Scenario& scenario : scenarios_) {
    if (!has_cc_today_ || !first_targets_.contains(scenario.name) ||
        today(scenario, kAnswerLength).is_settled) {
      continue;
    }
    descriptions.push_back(scenario.qualified(scenario.measures.front().description));
  }
  return descriptions;
}

Changes Appraiser::changes(const Scenario& scenario, const Simulation& before,
                           const Simulation& after) const {
  Changes all;
  for (std::size_t figure = 0; figure < std::min(before.figures.size(), after.figures.size());
       ++figure) {
    Change& change = all.emplace_back(change_of(scenario, scenario.measures[figure],
                                                before.figures[figure], after.figures[figure]));
    if (loss_of(change) > tolerance_) {
      change.judgement.ruling = Ruling::real_loss;
    } else {
      change.judgement.ruling =
          change.gain() > tolerance_ ? Ruling::real_gain : Ruling::within_tolerance;
    }
  }
  return all;
}

Changes Appraiser::against_today(const Remedy& remedy, const Scenario& scenario,
                                 unsigned length) const {
  const Simulation before = today(scenario, length);
  const bool is_today =
      remedy.cc == Remedy::Cc::today && (!remedy.moves_storage || scenario.storage_groups.empty());
  return changes(scenario, before,
                 is_today ? before : simulate_(remedy, lengthened(scenario, length)));
}

Changes Appraiser::against_reference(const Remedy& remedy, const Scenario& scenario,
                                     unsigned length) const {
  if (!is_today_worse_than_off_ || scenario.origin == Scenario::Origin::traffic_file) {
    return against_today(remedy, scenario, length);
  }
  const Scenario look = lengthened(scenario, length);
  Changes found = changes(scenario, simulate_(Remedy::off(), look), simulate_(remedy, look));
  if (remedy.cc != Remedy::Cc::off || loss_of(worst_of(found)) <= tolerance_) return found;
  // A service level may cost a little against CC off, and still leave a job better off than today.
  const Changes from_today = changes(scenario, settled_today(scenario), simulate_(remedy, look));
  for (std::size_t figure = 0; figure < std::min(found.size(), from_today.size()); ++figure) {
    found[figure] = std::min(
        found[figure], from_today[figure],
        [](const Change& one, const Change& other) { return loss_of(one) < loss_of(other); });
  }
  return found;
}

void Appraiser::excuse_making_room(const Remedy& remedy, const Scenario& scenario, unsigned length,
                                   Changes& changes) const {
  if (scenario.origin == Scenario::Origin::traffic_file || changes.empty()) return;
  // The change of one job without its neighbours, and the share of that speed that it has beside
  // them.
  const auto alone = [&](std::size_t job) {
    Scenario solo = scenario;
    solo.flows = {scenario.flows[job]};
    solo.measures = {scenario.measures[job]};
    solo.origin = Scenario::Origin::attack;
    const Change change = worst_of(against_reference(remedy, solo, length));
    return std::pair(
        change,
        change_of(scenario, scenario.measures[job], change.before, changes[job].after).factor());
  };
  // The first measures of a scenario are those of its groups, in their order.
  const auto jobs = std::span(changes).first(scenario.flows.size());
  const std::size_t freed = std::ranges::max_element(jobs, {}, &Change::factor) - jobs.begin();
  const auto is_storage = [&](std::size_t job) {
    return contains(scenario.storage_groups, scenario.flows[job].name);
  };
  for (std::size_t job = 0; job < jobs.size(); ++job) {
    const bool gains_more = jobs[job].factor() * jobs[freed].factor() > 1;
    const bool has_other_lane = remedy.moves_storage && is_storage(job) != is_storage(freed) &&
                                loss_of(jobs[freed]) <= tolerance_;
    if (loss_of(jobs[job]) <= kAimedShare * tolerance_ || (!gains_more && !has_other_lane)) {
      continue;
    }
    const auto [solo, share] = alone(job);
    jobs[job].makes_room =
        loss_of(solo) <= tolerance_ &&
        ((has_other_lane && share >= kLaneShare) || (gains_more && share >= alone(freed).second));
  }
}

/// The looks that have raised the doubt were picked for their loss, so they are left out of the
/// mean.
Changes Appraiser::repeated(const Remedy& remedy, Scenario scenario, unsigned most_repeats) const {
  std::vector<Changes> looks;
  for (;;) {
    ++scenario.repeat;
    if (looks.emplace_back(against_reference(remedy, scenario, kAnswerLength)).empty()) return {};
    if (looks.size() < kRepeatsInDoubt.front()) continue;
    Simulation before;
    Simulation after;
    bool is_in_doubt = false;
    for (std::size_t figure = 0; figure < looks.front().size(); ++figure) {
      const auto summary_of = [&](const auto& value) {
        std::vector<double> values;
        for (const Changes& look : looks) values.push_back(std::invoke(value, look[figure]));
        return Summary(values);
      };
      before.figures.push_back(summary_of(&Change::before).mean);
      after.figures.push_back(summary_of(&Change::after).mean);
      const Summary gains = summary_of(&Change::gain);
      is_in_doubt = is_in_doubt ||
                    std::abs(gains.mean + tolerance_) < 2 * std::sqrt(gains.variance / gains.count);
    }
    if (!is_in_doubt || looks.size() >= most_repeats) return changes(scenario, before, after);
  }
}

Changes Appraiser::confirmed(const Remedy& remedy, const Scenario& scenario, unsigned least_length,
                             unsigned most_repeats) const {
  const auto is_in_doubt = [&](Changes& found, unsigned length, double certain_loss) {
    excuse_making_room(remedy, scenario, length, found);
    const double loss = loss_of(worst_of(found));
    return loss > tolerance_ && loss <= tolerance_ + ((certain_loss - 1) * kUsualTolerance);
  };
  if (least_length == 1 && !needs_longer_look_.contains(scenario.name)) {
    if (Changes first = against_reference(remedy, scenario, 1);
        !is_in_doubt(first, 1, kCertainLoss.front())) {
      return first;
    }
  }
  Changes found = against_reference(remedy, scenario, kAnswerLength);
  if (!is_in_doubt(found, kAnswerLength, kCertainLoss.back())) return found;
  found = repeated(remedy, scenario, most_repeats);
  excuse_making_room(remedy, scenario, kAnswerLength, found);
  return found;
}

bool Appraiser::look_longer_at(const std::string& measure) {
  const auto found = std::ranges::find_if(scenarios_, [&](const Scenario& scenario) {
    return std::ranges::count(scenario.measures, measure, &Measure::name) > 0;
  });
  return found != scenarios_.end() && needs_longer_look_.insert(found->name).second;
}

Appraisal Appraiser::appraise(const Remedy& remedy, unsigned length) const {
  const auto parts = in_parallel<Appraisal>(scenarios_.size(), [&](std::size_t place) {
    const Scenario& scenario = scenarios_[place];
    // A scenario of an attack gets the same looks as in that attack.
    if (scenario.origin == Scenario::Origin::attack) {
      return Appraisal{.losses = confirmed(remedy, scenario)};
    }
    const Changes losses = confirmed(remedy, scenario, length);
    return Appraisal{
        .changes = is_today_worse_than_off_ ? against_today(remedy, scenario, length) : losses,
        .losses = losses};
  });
  Appraisal appraisal{remedy};
  for (const Appraisal& part : parts) {
    std::ranges::copy(part.changes, std::back_inserter(appraisal.changes));
    std::ranges::copy(part.losses, std::back_inserter(appraisal.losses));
  }
  return appraisal;
}

}  // namespace ibccsweep::tuning
