#include "operate/tune/site_tuning.hpp"

#include "operate/tune/device_fit.hpp"
#include "operate/tune/findings.hpp"
#include "operate/tune/scenario_length.hpp"
#include "operate/tune/site_plan.hpp"
#include "operate/tune/site_search.hpp"
#include "results/index/index.hpp"
#include "support/log.hpp"

namespace ibccsweep::tuning {
namespace {

using Findings = std::unique_ptr<StageFindings>;

constexpr const char* kBatchesFile = "batches.txt";

std::vector<Remedy> as_remedies(const std::vector<Candidate>& candidates) {
  std::vector<Remedy> remedies;
  std::ranges::transform(candidates, std::back_inserter(remedies), Remedy::tuned);
  return remedies;
}

std::vector<Observation> observations_in(const StageFindings& findings,
                                         std::vector<Remedy> remedies) {
  remedies.insert(remedies.begin(), Remedy::today());
  std::vector<Observation> observed;
  for (const Remedy& remedy : remedies) {
    const Changes changes = findings.changes(remedy, remedy);
    for (auto change = changes.begin(); const Scenario& scenario : findings.stage().scenarios) {
      if (changes.empty()) break;
      Observation& one = observed.emplace_back(Observation{remedy, scenario});
      while (one.figures.size() < scenario.measures.size()) one.figures.push_back(change++->after);
    }
  }
  return observed;
}

/// Puts each measured change in the place of the simulated one.
Changes with_measured(Changes simulated, const Changes& measured) {
  for (const Change& change : measured) {
    const auto same = std::ranges::find(simulated, change.name, &Change::name);
    if (same != simulated.end()) *same = change;
  }
  return simulated;
}

class SiteTuning {
 public:
  SiteTuning(Workbench& bench, Weighing simulated)
      : bench_(bench), evidence_{std::move(simulated)} {}

  std::optional<Evidence> run() && {
    const auto scenarios =
        most_telling(sendable(weighing().scenarios), weighing().options, kSiteScenarios);
    if (std::ranges::none_of(scenarios, &Scenario::has_target)) return std::nullopt;
    const auto& window_end = bench_.request.window_end;
    const SitePlan plan(
        site(), bench_.fabric.mechanism(), bench_.configs.has_cc_today(),
        window_end ? std::optional<Seconds>(*window_end - Clock::now()) : std::nullopt,
        bench_.request.directory / kBatchesFile);
    bench_.stages.set_plan(plan.description);

    if (bench_.plan.space != nullptr && does_cc_act(scenarios.front())) {
      replace_file(bench_.request.directory / kBatchesFile, fmt::format("{}\n", plan.batches));
      search(scenarios, plan.batches);
    } else if (bench_.plan.space != nullptr) {
      weigh_without_cc();
    }
    repeat_finalists();
    return std::move(evidence_);
  }

 private:
  [[nodiscard]] const Site& site() const { return bench_.fabric.site(); }
  [[nodiscard]] const TuningSpace& space() const { return bench_.configs.space(); }
  [[nodiscard]] double tolerance() const { return bench_.request.tolerance; }
  Weighing& weighing() { return evidence_.weighing; }

  [[nodiscard]] bool can_measure_storage_level() const {
    return bench_.configs.can_move_storage() && site().subnet_manager.apply != ApplyMethod::direct;
  }

  [[nodiscard]] std::vector<Scenario> sendable(const std::vector<Scenario>& scenarios) const {
    const unsigned level = can_measure_storage_level()
                               ? bench_.configs.storage_level(Remedy().with_storage_moved())
                               : 0;
    std::vector<Scenario> all;
    for (const Scenario& scenario : scenarios) {
      if (auto sent = as_sendable(scenario, site(), level)) {
        all.push_back(on_devices(std::move(*sent), bench_.fabric.builder().devices().model));
      }
    }
    return all;
  }

  [[nodiscard]] std::vector<Candidate> leaders() const {
    std::vector<Candidate> candidates;
    for (const Appraisal& option : evidence_.weighing.options) {
      if (option.remedy.cc == Remedy::Cc::tuned) candidates.push_back(option.remedy.candidate);
    }
    for (const auto& rating : evidence_.weighing.leaders) candidates.push_back(rating.candidate);
    return candidates;
  }

  Findings measure(ScenarioCampaign stage, const std::string& folder) {
    Results results = bench_.stages.measure(stage, folder);
    evidence_.results = results;
    return std::make_unique<StageFindings>(std::move(stage), std::move(results), tolerance());
  }

  /// A short stage, with a folder of its name.
  Findings try_out(std::string name, std::string purpose, const std::vector<Candidate>& candidates,
                   std::vector<Scenario> scenarios, unsigned rounds) {
    ScenarioCampaign stage =
        stage_for(bench_.configs, as_remedies(candidates), {}, std::move(scenarios));
    stage.name = name;
    stage.heading = {std::move(purpose)};
    stage.sending_time = kBriefSending;
    stage.schedule.repeats = rounds;
    log::info("{}: measuring {} on the site", name, counted(candidates.size(), "setting"));
    Findings found = measure(std::move(stage), name);
    const auto has_result = [&](const Candidate& each) {
      return !found->changes(Remedy::today(), Remedy::tuned(each)).empty();
    };
    if (std::ranges::none_of(candidates, has_result)) {
      throw Error(
          "no candidate could be measured, so there is no answer; mend the cause, and tune again "
          "with a new -o. {}",
          found->describe_failures().value_or(""));
    }
    return found;
  }

  bool does_cc_act(const Scenario& otherwise) {
    const auto hotspots = sendable(bench_.fabric.builder().hotspots());
    const Candidate harshest = space().harshest.value_or(leaders().front());
    const Findings found =
        try_out("cc-acts", "This campaign tests whether CC acts on this fabric at all.", {harshest},
                {hotspots.empty() ? otherwise : hotspots.front()}, kRoundsToSeeCcAct);
    // An effect this large is no noise, and three rounds would be too few to prove a smaller one.
    const Changes changes = found->changes(
        bench_.configs.has_cc_today() ? Remedy::off() : Remedy::today(), Remedy::tuned(harshest));
    if (std::ranges::any_of(changes, [](const Change& change) {
          return std::abs(std::log(change.factor())) > std::log1p(kClearEffect);
        })) {
      return true;
    }
    evidence_.obstacle_to_cc = fmt::format(
        "CC does not act on this fabric: in {}, the harshest settings made no difference to a "
        "hotspot. The ports took them, so the switches may not mark packets.",
        counted(found->results().trials.size(), "trial"));
    log::warning("{}", *evidence_.obstacle_to_cc);
    return false;
  }

  void weigh_without_cc() {
    const Simulate without_cc = [&](const Remedy& remedy, const Scenario& scenario) {
      return bench_.simulate({.cc = Remedy::Cc::off, .moves_storage = remedy.moves_storage},
                             scenario);
    };
    Appraiser appraiser(without_cc, bench_.fabric.scenarios(bench_.fabric.builder()), tolerance(),
                        false);
    weighing() = weigh_remedies(
        {.can_move_storage = bench_.plan.can_move_storage, .budget = bench_.plan.budget}, appraiser,
        bench_.fabric.builder());
  }

  /// The model's leader, and settings that would suit other devices or have suited other fabrics.
  [[nodiscard]] std::vector<Candidate> widely_differing(std::uint64_t seed = 1) const {
    std::vector<Candidate> pool = leaders();
    std::ranges::copy(space().first_guesses, std::back_inserter(pool));
    std::mt19937_64 random(seed);
    const std::size_t parents = pool.size();
    for (std::size_t child = 0; child < 4 * kSiteBatch; ++child) {
      const Candidate far = descendant(
          space(), descendant(space(), pool[child % parents], nullptr, random), nullptr, random);
      if (space().admits(far)) pool.push_back(far);
    }
    return spread_out(space(), pool, kSiteBatch);
  }

  /// A receiver that never fills its link, whatever the settings, has a slower bus.
  [[nodiscard]] Assumptions with_observed_bus(const std::vector<Observation>& observed) const {
    Assumptions devices = bench_.fabric.builder().devices().model;
    double most = 0;
    double link = 0;
    for (const auto& [remedy, scenario, figures] : observed) {
      for (auto figure = figures.begin(); const Measure& measure : scenario.measures) {
        if (measure.ideal) most = std::max(most, *figure);
        link = std::max(link, measure.ideal.value_or(0));
        ++figure;
      }
    }
    if (most > 0 && most < (1 - kWorthAChange) * link) devices.receive_gbps = Gbps(std::ceil(most));
    return devices;
  }

  void search(const std::vector<Scenario>& scenarios, std::size_t batches) {
    std::vector<Candidate> batch = widely_differing();
    Findings found = try_out("site-1", "This campaign measures settings that differ widely.", batch,
                             scenarios, 1);

    log::info("fitting the model to these measurements");
    const auto observed = observations_in(*found, as_remedies(batch));
    ScenarioBuilder::Devices devices = bench_.fabric.builder().devices();
    devices.model = fit_devices(bench_.simulate, observed, with_observed_bus(observed));
    std::erase_if(devices.guesses, [&](Guess guess) {
      return guess != Guess::slow_hosts || devices.model.receive_gbps;
    });
    const ScenarioBuilder builder = bench_.fabric.builder().with(devices);
    Appraiser fitted(bench_.simulate, bench_.fabric.scenarios(builder), tolerance(),
                     bench_.configs.has_cc_today());
    WeighingPlan plan = bench_.plan;
    plan.first_guesses.insert(plan.first_guesses.begin(), batch.begin(), batch.end());
    weighing() = weigh_remedies(plan, fitted, builder);

    std::vector<Scenario> same_traffic;
    for (const Scenario& scenario : scenarios) {
      same_traffic.push_back(on_devices(scenario, devices.model));
    }
    const Appraiser first_looks(bench_.simulate, same_traffic, 1, bench_.configs.has_cc_today());
    SiteSearch search(space(), [&](const Candidate& candidate) {
      return first_looks.appraise(Remedy::tuned(candidate), 1);
    });
    for (std::size_t number = 1;;) {
      for (const Candidate& candidate : batch) {
        search.observe(found->appraise(Remedy::tuned(candidate)), number > 1);
      }
      if (number == batches || (number > 1 && search.trust() >= kTrusted)) break;
      batch = search.next_batch(leaders());
      if (batch.empty()) break;
      found = try_out(fmt::format("site-{}", ++number),
                      "This campaign measures the settings that the model and the earlier "
                      "measurements suggest.",
                      batch, scenarios, 1);
    }
    conclude_search(search, devices.model);
    if (!is_model_trusted_) {
      // The attack still finds the traffic that is most worth measuring.
      weighing().options.push_back(appraise_and_attack(Remedy::tuned(search.ranked().front()),
                                                       fitted, builder, plan.budget, weighing()));
      weighing().scenarios = fitted.scenarios();
    }
  }

  void conclude_search(const SiteSearch& search, const Assumptions& devices) {
    is_model_trusted_ = search.trust() >= kTrusted;
    evidence_.sentences.push_back(fmt::format(
        "A search measured {}. The model fits them best with {} KiB of buffer, marking at {:g} "
        "times the set queue and {} a cable{}. "
        "It then explains {:.0f}% of their effects, so {}.",
        counted(search.ranked().size(), "setting"), devices.buffer_bytes >> 10,
        devices.threshold_scale, format_duration(devices.delay),
        devices.receive_gbps
            ? fmt::format(", with hosts that take in {:g} Gb/s", devices.receive_gbps->count())
            : "",
        100 * search.trust(),
        is_model_trusted_ ? "the losses that it shows count too" : "only measured losses count"));
  }

  [[nodiscard]] bool is_finalist(const Appraisal& option) const {
    const Remedy& remedy = option.remedy;
    if (remedy == Remedy::today() || remedy.cc == Remedy::Cc::against) return false;
    if (remedy.moves_storage && !can_measure_storage_level()) return false;
    return !is_model_trusted_ || option.passes(tolerance()) || remedy == Remedy::off();
  }

  /// Adds rounds until the judge can tell, or the last round is reached.
  Findings repeat(ScenarioCampaign stage, const std::vector<Remedy>& finalists) {
    const Path& directory = bench_.request.directory;
    const auto done = has_results(directory)
                          ? to_number(read_results(directory).latest().definition.at("repeats"))
                          : 0;
    for (const unsigned rounds : kRoundsToJudgeAfter) {
      if (done > rounds && rounds != kRoundsToJudgeAfter.back()) continue;
      log::info("measuring {} in turn with today's settings, for {} rounds",
                counted(std::max<std::size_t>(finalists.size(), 1), "remedy", "remedies"), rounds);
      stage.schedule.repeats = rounds;
      Findings found = measure(stage, "");
      // A remedy that passes ends the rounds, unless one that would be chosen over it is undecided.
      std::vector<Appraisal> hopeful;
      for (const Remedy& remedy : finalists) {
        if (found->assess(remedy) != StageFindings::Assessment::fails) {
          hopeful.push_back({remedy, found->appraise(remedy).changes});
        }
      }
      const Appraisal* best = choose_remedy(hopeful, tolerance());
      if (best == nullptr || found->assess(best->remedy) == StageFindings::Assessment::passes) {
        return found;
      }
      if (rounds == kRoundsToJudgeAfter.back()) {
        evidence_.noisy_rounds = rounds;
        return found;
      }
    }
    return nullptr;
  }

  void repeat_finalists() {
    std::vector<Appraisal>& options = weighing().options;
    std::vector<Appraisal> finalists;
    std::ranges::copy_if(options, std::back_inserter(finalists),
                         [&](const Appraisal& option) { return is_finalist(option); });
    std::vector<Remedy> remedies;
    std::ranges::transform(finalists, std::back_inserter(remedies), &Appraisal::remedy);
    if (remedies.empty() && (bench_.plan.space == nullptr || evidence_.obstacle_to_cc)) return;

    std::vector<Scenario> scenarios;
    // Only a rehearsal heeds the length, where random pauses would otherwise pass for noise.
    for (const Scenario& scenario :
         most_telling(sendable(weighing().scenarios), finalists.empty() ? options : finalists,
                      3 * kSiteScenarios / 2)) {
      scenarios.push_back(lengthened(scenario, kAnswerLength));
    }
    // If nothing is left, the best CC is measured all the same, so that the answer shows its cost.
    const Candidate best = weighing().best_candidate(space());
    ScenarioCampaign stage =
        stage_for(bench_.configs, remedies.empty() ? std::vector{Remedy::tuned(best)} : remedies,
                  best, scenarios);
    stage.name = "measure";
    stage.heading = {
        "This campaign measures the remedies that are left, in turn with today's settings."};
    const Findings found = repeat(std::move(stage), remedies);
    for (Appraisal& option : options) {
      take_measurements(*found, contains(remedies, option.remedy), option);
    }
    weighing().is_today_worse_than_off = found->is_today_worse_than_off();
    evidence_.sentences.push_back(fmt::format("The last stage measured {} in {}, with {}.",
                                              counted(scenarios.size(), "scenario"),
                                              counted(found->stage().schedule.repeats, "round"),
                                              counted(found->results().trials.size(), "trial")));
    if (const auto failures = found->describe_failures()) {
      evidence_.notes.push_back(
          "A remedy whose trials fail more often than today's is never recommended. " + *failures);
    }
  }

  void take_measurements(const StageFindings& found, bool was_finalist, Appraisal& option) const {
    if (option.remedy.cc == Remedy::Cc::against) return;
    const Appraisal measured = found.appraise(option.remedy);
    if (measured.changes.empty()) {
      option.is_proven = option.is_proven && !was_finalist;
      return;
    }
    option.changes = with_measured(option.changes, measured.changes);
    // A gain that was only simulated must not decide among measured remedies.
    for (Change& change : option.changes) change.is_target = change.is_target && change.is_measured;
    if (!is_model_trusted_) option.losses.clear();
    std::ranges::copy(measured.losses, std::back_inserter(option.losses));
    option.is_measured = true;
    option.is_proven = measured.is_proven && was_finalist;
  }

  Workbench& bench_;
  Evidence evidence_;
  bool is_model_trusted_ = true;
};

}  // namespace

std::optional<Evidence> tune_on_site(Workbench& bench, Weighing simulated) {
  return SiteTuning(bench, std::move(simulated)).run();
}

}  // namespace ibccsweep::tuning
