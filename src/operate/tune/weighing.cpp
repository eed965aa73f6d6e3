#include "operate/tune/weighing.hpp"

#include "operate/tune/constants.hpp"
#include "support/log.hpp"

namespace ibccsweep::tuning {
namespace {

/// Alternates between the search and attacks on its leader, until an attack fails or the budget
/// ends.
class SearchUnderAttack {
 public:
  SearchUnderAttack(const WeighingPlan& plan, Appraiser& appraiser, const ScenarioBuilder& builder,
                    Weighing& weighing)
      : plan_(plan),
        appraiser_(appraiser),
        builder_(builder),
        weighing_(weighing),
        search_(*plan.space, appraiser, plan.first_guesses) {}

  /// Returns the best setting. If one that failed gains much more, that comes second.
  std::vector<Appraisal> run() {
    const auto winner = find_winner();
    weighing_.leaders = search_.leaders();
    weighing_.trials = search_.trials();
    std::vector<Appraisal> shown{winner ? *winner : closest()};
    const auto boldest = std::ranges::max_element(
        appraised_, {}, [](const auto& each) { return each.second.factor(); });
    if (boldest->second.factor() > (1 + kClearEffect) * shown.front().factor()) {
      shown.push_back(boldest->second);
    }
    return shown;
  }

 private:
  std::optional<Appraisal> find_winner() {
    search_for(kFirstSearchShare);
    for (unsigned last_attacks = 0; last_attacks < kLastAttacks; search_for(kNextSearchShare)) {
      if (spent() >= 1) ++last_attacks;
      const auto leader = harmless_leader();
      if (leader && appraise(*leader).passes(appraiser_.tolerance())) return appraised_.at(*leader);
    }
    return std::nullopt;
  }

  [[nodiscard]] double spent() const {
    return std::max(static_cast<double>(search_.trials()),
                    static_cast<double>(plan_.hops() - hops_before_) / kHopsPerTrial) /
           plan_.budget;
  }

  void search_for(double share) {
    for (const double end = std::min(spent() + share, 1.0); spent() < end;) {
      search_.step();
      const SettingsSearch::Rating best = search_.leaders().front();
      Strings values;
      for (const auto& [name, value] : plan_.space->values(best.candidate)) {
        values.push_back(name + '=' + value.text);
      }
      log::debug("after {} trials, the best gains {:.2f} times and loses {:.1f}%: {}",
                 search_.trials(), best.factor, 100 * best.worst_loss, join(values, " "));
    }
  }

  std::optional<Candidate> harmless_leader() {
    for (const SettingsSearch::Rating& rating : search_.leaders()) {
      // One target's gain may be spread over the mean of many, so the appraisal decides if it is
      // enough.
      if (rating.worst_loss <= appraiser_.tolerance() && rating.factor > 1 + (kWorthAChange / 10) &&
          !appraised_.contains(rating.candidate)) {
        return rating.candidate;
      }
    }
    return std::nullopt;
  }

  const Appraisal& appraise(const Candidate& candidate) {
    const Appraisal& appraisal = appraised_[candidate] = appraise_and_attack(
        Remedy::tuned(candidate), appraiser_, builder_, plan_.budget, weighing_);
    // A first look may hide a loss that the appraisal's longer one shows.
    if (appraisal.worst_loss() > appraiser_.tolerance() &&
        appraiser_.look_longer_at(worst_of(appraisal.losses).name)) {
      search_.forget_scores();
    }
    return appraisal;
  }

  /// No setting has passed, so the answer shows what the best of those that gain anything would
  /// cost.
  Appraisal closest() {
    const auto& leaders = weighing_.leaders;
    const auto gaining = std::ranges::find_if(
        leaders, [](const auto& rating) { return rating.factor > 1 + kWorthAChange; });
    const Candidate& candidate = (gaining != leaders.end() ? *gaining : leaders.front()).candidate;
    if (!appraised_.contains(candidate)) appraise(candidate);
    return appraised_.at(candidate);
  }

  const WeighingPlan& plan_;
  Appraiser& appraiser_;
  const ScenarioBuilder& builder_;
  Weighing& weighing_;
  SettingsSearch search_;
  std::uint64_t hops_before_ = plan_.hops();
  std::map<Candidate, Appraisal> appraised_;
};

}  // namespace

Appraisal appraise_and_attack(const Remedy& remedy, Appraiser& appraiser,
                              const ScenarioBuilder& builder, unsigned budget, Weighing& weighing) {
  const double tolerance = appraiser.tolerance();
  Appraisal appraisal = appraiser.appraise(remedy);
  if (!appraisal.passes(tolerance)) return appraisal;
  const AttackResult found = attack(remedy, appraiser, builder, ++weighing.attacks,
                                    std::clamp(2 * budget, kLeastDraws, kMostDraws));
  weighing.mixes += found.tried;
  weighing.most_room[remedy] = found.most_room;
  for (const Harm& harm : found.worst) {
    const bool is_worst = &harm == &found.worst.front();
    if (loss_of(harm.worst) <= (is_worst ? 0 : tolerance)) continue;
    appraiser.add(harm.scenario);
    if (harm.took_longer_look) appraiser.look_longer_at(harm.worst.name);
  }
  const Change& worst = found.worst.front().worst;
  log::info("attack {}: the worst of {} mixes of jobs loses {:.1f}%{}", weighing.attacks,
            found.tried, 100 * loss_of(worst),
            loss_of(worst) > 0 ? ", in " + worst.full_description() : "");
  return appraiser.appraise(remedy);
}

Weighing weigh_remedies(const WeighingPlan& plan, Appraiser& appraiser,
                        const ScenarioBuilder& builder) {
  Weighing weighing;
  const auto weigh = [&](const Remedy& remedy) {
    Appraisal appraisal = appraise_and_attack(remedy, appraiser, builder, plan.budget, weighing);
    return weighing.options.emplace_back(std::move(appraisal)).factor();
  };
  Appraisal& today = weighing.options.emplace_back(Appraisal{Remedy::today()});
  for (const Scenario& scenario : appraiser.scenarios()) {
    std::ranges::copy(appraiser.against_today(Remedy::today(), scenario, kAnswerLength),
                      std::back_inserter(today.changes));
  }
  if (appraiser.has_cc_today()) weigh(Remedy::off());
  std::optional<Appraisal> tuned;
  if (plan.space != nullptr) {
    log::info("searching for CC settings");
    const auto found = SearchUnderAttack(plan, appraiser, builder, weighing).run();
    std::ranges::copy(found, std::back_inserter(weighing.options));
    tuned = found.front();
  }
  if (plan.can_move_storage) {
    log::info("weighing a service level for storage");
    const double alone =
        weigh((appraiser.is_today_worse_than_off() ? Remedy::off() : Remedy::today())
                  .with_storage_moved());
    if (tuned && appraiser.appraise(tuned->remedy.with_storage_moved()).factor() >
                     std::max(alone, tuned->factor()) * (1 + kAsGood)) {
      weigh(tuned->remedy.with_storage_moved());
    }
  }
  for (std::size_t rival = 0; rival < plan.rivals; ++rival) {
    weigh({.cc = Remedy::Cc::against, .against = rival});
  }
  // Each remedy has to stand what the attacks on later ones have found.
  for (Appraisal& option : weighing.options) {
    if (option.remedy != Remedy::today()) option = appraiser.appraise(option.remedy);
  }
  weighing.is_today_worse_than_off = appraiser.is_today_worse_than_off();
  weighing.scenarios = appraiser.scenarios();
  weighing.unsettled_today = appraiser.unsettled_today();
  return weighing;
}

}  // namespace ibccsweep::tuning
