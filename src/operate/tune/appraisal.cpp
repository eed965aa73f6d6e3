#include "operate/tune/appraisal.hpp"

#include "operate/tune/constants.hpp"

namespace ibccsweep::tuning {

Change change_of(const Scenario& scenario, const Measure& measure, double before, double after) {
  Change change{measure.name,
                measure.description,
                scenario.assumption,
                Metric::named(scenario.metric_of(measure)),
                before,
                after,
                measure.ideal,
                measure.is_target};
  change.judgement.gain = change.metric.direction * (after - before);
  return change;
}

double loss_of(const Change& change) {
  const bool is_negligible = change.metric.unit == MetricUnit::microseconds &&
                             change.after - change.before < kNegligibleMicroseconds;
  return is_negligible || change.makes_room || change.gain() >= 0 ? 0 : -change.gain();
}

Change worst_of(const Changes& changes) {
  return changes.empty() ? Change() : std::ranges::max(changes, {}, loss_of);
}

Change most_room_made(const Changes& changes) {
  Change most;
  for (const Change& change : changes) {
    if (change.makes_room && change.gain() < most.gain()) most = change;
  }
  return most;
}

double factor_of_targets(const Changes& changes) {
  double logs = 0;
  double count = 0;
  for (const Change& change : changes) {
    if (!change.is_target) continue;
    logs += std::log(change.factor());
    ++count;
  }
  return count > 0 ? std::exp(logs / count) : 1;
}

Change Appraisal::best_target() const {
  Change best;
  for (const Change& change : changes) {
    if (change.is_target && (!best.is_target || change.factor() > best.factor())) best = change;
  }
  return best;
}

bool Appraisal::has_gain() const {
  return factor() > 1 && best_target().factor() > 1 + kWorthAChange;
}

const Appraisal* choose_remedy(const std::vector<Appraisal>& appraisals, double tolerance) {
  std::vector<const Appraisal*> passing;
  double most = 0;
  for (const Appraisal& each : appraisals) {
    if (each.remedy.cc == Remedy::Cc::against || !each.passes(tolerance)) continue;
    passing.push_back(&each);
    most = std::max(most, each.factor());
  }
  std::erase_if(passing,
                [&](const Appraisal* each) { return each->factor() * (1 + kAsGood) < most; });
  if (passing.empty()) return nullptr;
  return std::ranges::min(passing, {}, [](const Appraisal* each) {
    return std::pair(each->remedy.size_of_change(), -each->factor());
  });
}

}  // namespace ibccsweep::tuning
