// The decisions of `tune`, with a made-up fabric in the place of the packet model.

#include <fmt/format.h>

#include "operate/tune/answer.hpp"
#include "operate/tune/device_fit.hpp"
#include "operate/tune/site_search.hpp"
#include "tests/helpers.hpp"
#include "tests/property.hpp"
#include "topology/fat_tree.hpp"
#include "topology/shortest_paths.hpp"

namespace ibccsweep::tuning {
namespace {

using testing::HasSubstr;
using Cc = Remedy::Cc;

/// A scenario whose groups are judged by these metrics.
Scenario scenario_of(const std::string& name, const Strings& metrics, bool has_target = false) {
  Scenario scenario{.name = name, .packets = 1};
  for (const std::string& metric : metrics) {
    scenario.flows.push_back({metric});
    scenario.measures.push_back({name + metric, fmt::format("{} {}", name, metric), metric,
                                 std::nullopt, has_target && scenario.measures.empty()});
  }
  return scenario;
}

/// The figures of each group beside the others, and then alone.
Simulate from_table(const std::map<Cc, std::map<std::string, std::pair<double, double>>>& table) {
  return [table](const Remedy& remedy, const Scenario& scenario) {
    Simulation result;
    for (const Measure& measure : scenario.measures) {
      const auto [beside, alone] = table.at(remedy.cc).at(measure.metric);
      result.figures.push_back(scenario.flows.size() > 1 ? beside : alone);
    }
    return result;
  };
}

TEST(Loss, OfATimeCountsOnlyFromAMicrosecondOn) {
  const Scenario scenario = scenario_of("s", {"a_latency_us", "b_gbps"});
  EXPECT_EQ(loss_of(change_of(scenario, scenario.measures[0], 1.5, 1.79)), 0);
  EXPECT_EQ(loss_of(change_of(scenario, scenario.measures[0], 2, 3)), 0.5);
  EXPECT_EQ(loss_of(change_of(scenario, scenario.measures[1], 1, 0.75)), 0.25);
}

Appraisal appraisal_of(const Remedy& remedy, double factor, double loss) {
  const Scenario scenario = scenario_of("s", {"a_gbps", "b_gbps"}, true);
  const Changes changes{change_of(scenario, scenario.measures[0], 10, 10 * factor),
                        change_of(scenario, scenario.measures[1], 10, 10 * (1 - loss))};
  return {remedy, changes, changes};
}

TEST(ChooseRemedy, TakesTheSmallestChangeAmongThoseThatAreAsGoodAndHarmless) {
  const std::vector<Remedy> kinds{Remedy::off(),
                                  Remedy().with_storage_moved(),
                                  Remedy::tuned({0}),
                                  Remedy::tuned({0}).with_storage_moved(),
                                  {.cc = Cc::against}};
  for_all(300, [&] {
    std::vector<Appraisal> options;
    double best = 0;
    for (const Remedy& remedy : kinds) {
      const Appraisal& added =
          options.emplace_back(appraisal_of(remedy, 0.01 * pick(90, 150), 0.007 * pick(0, 8)));
      if (added.passes(0.03) && remedy.cc != Cc::against) best = std::max(best, added.factor());
    }
    const Appraisal* chosen = choose_remedy(options, 0.03);
    RC_ASSERT((chosen != nullptr) == (best > 0));
    if (chosen == nullptr) return;
    RC_ASSERT(chosen->worst_loss() <= 0.03 && chosen->factor() * (1 + kAsGood) >= best &&
              chosen->remedy.cc != Cc::against);
    for (const Appraisal* smaller = options.data(); smaller != chosen; ++smaller) {
      RC_ASSERT(!smaller->passes(0.03) || smaller->factor() * (1 + kAsGood) < best);
    }
  });
}

/// The loss of job b, which has 90 of 100 Gb/s today beside job a with 10.
double loss_beside(std::pair<double, double> a, std::pair<double, double> b,
                   Scenario::Origin origin = Scenario::Origin::built_in) {
  Scenario scenario = scenario_of("s", {"a_gbps", "b_gbps"}, true);
  scenario.origin = origin;
  const auto table = from_table({{Cc::today, {{"a_gbps", {10, 100}}, {"b_gbps", {90, 100}}}},
                                 {Cc::tuned, {{"a_gbps", a}, {"b_gbps", b}}}});
  return Appraiser(table, {scenario}, 0.03, false).appraise(Remedy::tuned({0})).worst_loss();
}

TEST(Appraiser, ExcusesOnlyAJobThatMakesRoomForAFreedOne) {
  EXPECT_EQ(loss_beside({46, 100}, {54, 100}), 0);
  EXPECT_NEAR(loss_beside({11, 100}, {54, 100}), 0.4, 1e-9) << "the neighbour gains less";
  EXPECT_NEAR(loss_beside({100, 100}, {54, 100}), 0.4, 1e-9) << "the neighbour is now better off";
  EXPECT_NEAR(loss_beside({46, 100}, {54, 80}), 0.4, 1e-9) << "it is slowed when alone too";
  EXPECT_NEAR(loss_beside({46, 100}, {54, 100}, Scenario::Origin::traffic_file), 0.4, 1e-9);
}

TEST(Appraiser, LetsEachLaneClaimHalfOfALink) {
  Scenario scenario = scenario_of("s", {"a_gbps", "b_gbps"}, true);
  scenario.storage_groups = {"a_gbps"};
  for (const double job : {60, 35}) {
    const auto table = from_table({{Cc::today, {{"a_gbps", {30, 100}}, {"b_gbps", {70, 100}}}},
                                   {Cc::off, {{"a_gbps", {31, 100}}, {"b_gbps", {job, 100}}}}});
    const Appraiser appraiser(table, {scenario}, 0.03, false);
    EXPECT_EQ(appraiser.appraise(Remedy::off().with_storage_moved()).worst_loss() == 0, job == 60);
    EXPECT_GT(appraiser.appraise(Remedy::off()).worst_loss(), 0.1);
  }
}

TEST(Appraiser, RepeatsALossThatMayBeChanceUntilItCanTell) {
  for (const double truth : {100, 95}) {
    const Simulate noisy = [&](const Remedy& remedy, const Scenario& scenario) {
      return Simulation{{remedy.cc == Cc::tuned ? truth + (scenario.repeat % 2 == 0 ? 2 : -2) -
                                                      (scenario.repeat == 1 && truth == 100 ? 2 : 0)
                                                : 100}};
    };
    const Scenario scenario = scenario_of("s", {"a_gbps"});
    const Appraiser appraiser(noisy, {scenario}, 0.03, false);
    EXPECT_NEAR(loss_of(worst_of(appraiser.confirmed(Remedy::tuned({0}), scenario))),
                1 - (truth / 100), 0.005);
  }
}

TEST(Appraiser, JudgesTodayOnceSettledUnlessTheScenarioIsBrief) {
  const Simulate slow_to_recover = [](const Remedy& remedy, const Scenario& scenario) {
    const bool has_settled =
        remedy.cc != Cc::today || scenario.model.longest_window > scenario.model.window;
    return Simulation{{has_settled ? 100.0 : 6.0}, has_settled};
  };
  Scenario scenario = scenario_of("s", {"a_gbps"}, true);
  scenario.model.longest_window = scenario.model.window;
  const Appraiser appraiser(slow_to_recover, {scenario}, 0.03, true);
  EXPECT_EQ(appraiser.appraise(Remedy::off()).factor(), 1);
  EXPECT_FALSE(appraiser.is_today_worse_than_off());
  scenario.is_brief = true;
  EXPECT_EQ(appraiser.against_today(Remedy::off(), scenario).front().before, 6);
}

TEST(Appraiser, LetsCcOffPassOnlyIfTodayIsWorseOnBalance) {
  for (const auto& [job_today, is_worse] : {std::pair(10.0, true), {90.0, false}}) {
    const auto table =
        from_table({{Cc::today, {{"victim_gbps", {0, 100}}, {"job_gbps", {0, job_today}}}},
                    {Cc::off, {{"victim_gbps", {0, 25}}, {"job_gbps", {0, 100}}}}});
    const Appraiser appraiser(
        table, {scenario_of("hotspot", {"victim_gbps"}, true), scenario_of("guard", {"job_gbps"})},
        0.03, true);
    EXPECT_EQ(appraiser.is_today_worse_than_off(), is_worse);
    EXPECT_EQ(appraiser.appraise(Remedy::off()).passes(0.03), is_worse);
  }
}

/// The gain rises with the first axis. From `harmful_from` on, gathers with many queue pairs lose a
/// third, unless the second axis is high. None of the first scenarios has such a gather.
class PretendedFabric : public testing::Test {
 protected:
  Weighing weigh(std::size_t harmful_from, std::size_t cured_from) {
    const Simulate simulate = [=](const Remedy& remedy, const Scenario& scenario) {
      Simulation result;
      for (std::size_t place = 0; const Measure& measure : scenario.measures) {
        const FlowShape& shape = scenario.flows[std::min(place++, scenario.flows.size() - 1)].shape;
        double figure = 100;
        if (remedy.cc == Cc::tuned && measure.is_target) {
          figure *= 1 + static_cast<double>(remedy.candidate[0]);
        }
        const bool is_harsh = remedy.cc == Cc::tuned && remedy.candidate[0] >= harmful_from &&
                              remedy.candidate[1] < cured_from;
        if (is_harsh && shape.collective == Collective::gather && shape.queue_pairs >= 8) {
          figure *= 4.0 / 3;
        }
        result.figures.push_back(figure);
      }
      return result;
    };
    Appraiser appraiser(simulate, {scenario_of("hotspot", {"victim_gbps"}, true)}, 0.03, false);
    return weigh_remedies(
        {.space = &space_, .first_guesses = {{7, 0}}, .budget = 200, .hops = [] { return 0; }},
        appraiser, builder_);
  }

  static Recommendation answer_from(const Weighing& weighing) {
    Recommendation answer;
    const auto describe = [](const Remedy& remedy) {
      return Recommendation::Option{.name = remedy.cc == Cc::tuned ? "tuned CC" : "today"};
    };
    give_answer({weighing}, choose_remedy(weighing.options, 0.03), "tuned.conf", 0.03, describe,
                answer);
    return answer;
  }

 private:
  TuningSpace space_{.axes = {{"a", listed_values({0, 1, 2, 3, 4, 5, 6, 7})},
                              {"b", listed_values({0, 1, 2, 3, 4, 5, 6, 7})}}};
  Topology tree_ = build_fat_tree({.radix = 8});
  HostRoles roles_{tree_, {}};
  Routes routes_ = minhop_routes(tree_);
  ScenarioBuilder builder_{roles_, tree_, routes_, {}};
};

TEST_F(PretendedFabric, AnAttackFindsHarmThatNoScenarioShowsAndTheSearchThenAvoidsIt) {
  const Weighing weighing = weigh(3, 99);
  const Appraisal* chosen = choose_remedy(weighing.options, 0.03);
  ASSERT_NE(chosen, nullptr);
  EXPECT_EQ(chosen->remedy.candidate[0], 2);
  EXPECT_GE(weighing.attacks, 2);

  const Recommendation answer = answer_from(weighing);
  EXPECT_EQ(answer.verdict,
            "Try tuned.conf: in the model, hotspot victim_gbps runs 3.0 times as fast with tuned "
            "CC. It goes from 100 Gb/s to 300 Gb/s. No loss was found.");
  ASSERT_EQ(answer.options.size(), 3);
  EXPECT_EQ(answer.options[2].name, "other tuned CC");
  EXPECT_NEAR(answer.options[2].worst_loss, 1.0 / 3, 1e-9);
  EXPECT_THAT(answer.options[2].worst_case, HasSubstr("a gather of"));
}

TEST_F(PretendedFabric, TheSearchKeepsTheGainIfAnotherValueCuresTheHarm) {
  const Weighing weighing = weigh(3, 5);
  ASSERT_NE(choose_remedy(weighing.options, 0.03), nullptr);
  EXPECT_NEAR(choose_remedy(weighing.options, 0.03)->factor(), 8, 1e-9);
}

TEST_F(PretendedFabric, WithoutAHarmlessGainTheAnswerIsKeepAndShowsTheTradeOff) {
  const Recommendation answer = answer_from(weigh(1, 99));
  EXPECT_FALSE(answer.proposes_change());
  EXPECT_THAT(answer.verdict, testing::AllOf(HasSubstr("Keep what you have."),
                                             HasSubstr("times as fast, but"), HasSubstr("33.3%")));
}

TEST(DeviceFit, FindsTheBufferThresholdAndDelayWithinAFifth) {
  const Simulate simulate = [](const Remedy& /*remedy*/, const Scenario& scenario) {
    const Assumptions& model = scenario.model;
    const auto buffer = static_cast<double>(model.buffer_bytes);
    return Simulation{{std::sqrt(buffer), std::pow(buffer * model.threshold_scale, 0.3),
                       std::sqrt(model.delay.count())}};
  };
  for_all(40, [&] {
    const auto factor = [] { return std::pow(4, (pick(0, 200) / 100.0) - 1); };
    Scenario scenario = scenario_of("s", {"a", "b", "c"});
    Assumptions& truth = scenario.model;
    truth.buffer_bytes = std::llround(131072 * factor());
    truth.threshold_scale = factor();
    truth.delay *= factor();
    const Assumptions found =
        fit_devices(simulate, {{Remedy(), scenario, simulate({}, scenario).figures}}, {});
    RC_ASSERT(std::abs(std::log(static_cast<double>(found.buffer_bytes) /
                                static_cast<double>(truth.buffer_bytes))) < 0.2);
    RC_ASSERT(std::abs(std::log(found.threshold_scale / truth.threshold_scale)) < 0.3);
    RC_ASSERT(std::abs(std::log(found.delay / truth.delay)) < 0.2);
  });
}

TEST(SiteSearch, LearnsHowFarToTrustTheModelAndFindsTheBestEvenAgainstIt) {
  const auto steps = listed_values({0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11});
  const TuningSpace space{.axes = {{"a", steps}, {"b", steps}}};
  const auto on_site = [](const Candidate& at) {
    return appraisal_of(Remedy::tuned(at), 1 + (0.2 * static_cast<double>(at[0] + at[1])), 0);
  };
  const auto wrong = [&](const Candidate& at) {
    return appraisal_of(Remedy::tuned(at), 1 / on_site(at).factor(), 0);
  };
  for (const bool is_right : {true, false}) {
    SiteSearch search(space, is_right ? SiteSearch::Foretell(on_site) : wrong);
    std::vector<Candidate> batch =
        spread_out(space, {{0, 0}, {0, 1}, {1, 0}, {5, 5}, {0, 7}, {7, 0}}, 4);
    EXPECT_THAT(batch, testing::UnorderedElementsAre(Candidate{0, 0}, Candidate{5, 5},
                                                     Candidate{0, 7}, Candidate{7, 0}));
    for (std::size_t number = 0; number < kSiteBatches; ++number, batch = search.next_batch({})) {
      for (const Candidate& candidate : batch) search.observe(on_site(candidate), number > 0);
    }
    EXPECT_NEAR(search.trust(), is_right ? 1 : 0, 1e-9);
    EXPECT_GE(on_site(search.ranked().front()).factor(), 4);
  }
}

}  // namespace
}  // namespace ibccsweep::tuning
