#include "operate/scenario_campaign.hpp"

#include "operate/tune/tuned_fabric.hpp"
#include "tests/helpers.hpp"
#include "tests/property.hpp"

namespace ibccsweep::tuning {
namespace {

/// All of a campaign that decides what its trials do.
Strings facts_of(const Campaign& campaign) {
  Strings facts{campaign.name, std::string(campaign.mechanism->name)};
  for (const auto& [key, value] : campaign.definition) {
    facts.push_back(fmt::format("{}: {}", key, value));
  }
  for (const Axis& axis : campaign.sweep.space.axes()) {
    for (const Value& value : axis.values) {
      facts.push_back(fmt::format("{} {} {} {} {}", axis.name, axis.dimension, axis.sets_cc,
                                  value.text, value.number.value_or(-1)));
    }
  }
  for (const Workload& workload : campaign.workloads) {
    const Assumptions& model = workload.model;
    facts.push_back(fmt::format("{} {} {:.9g} {:.9g} {:.9g} {}", model.text(),
                                workload.timeout.count(), model.window.count(),
                                model.longest_window.count(), model.warmup.count(),
                                model.threshold_scale));
    for (const TrafficPlan plan = workload.traffic(campaign.sample_placeholders());
         const FlowGroup& group : plan.groups) {
      facts.push_back(fmt::format("{} {} {:.9g} {}", group.text(), group.shape.rails,
                                  group.shape.pause.value_or(Seconds(0)).count(),
                                  group.shape.collective.has_value()));
    }
  }
  const Search& search = campaign.schedule.search;
  facts.push_back(fmt::format("{} {} {} {}", kSearchMethods[search.method],
                              search.budget.value_or(0), search.seed, search.drops_early));
  return facts;
}

TEST(ScenarioCampaign, LoadsFromItsRecordAsItWasBuilt) {
  for_all(12, [] {
    const Scratch scratch;
    const TunedFabric fabric(
        {.source = fmt::format("{{fat_tree: {{radix: {}, speed: {}}}}}", 2 * pick(2, 4),
                               pick(0, 1) == 0 ? "QDR" : "NDR"),
         .mechanism = tunable_mechanisms().at(pick(0, 1)),
         .storage = Strings{"h3"}},
        "");
    for (const auto& [name, text] : fabric.files()) (void)scratch.write(name, text);
    ScenarioCampaign plan{.name = "it's: #1",
                          .heading = {"one", "two"},
                          .mechanism = &fabric.mechanism(),
                          .space = fabric.space(),
                          .scenarios = fabric.scenarios(fabric.builder()),
                          .tolerance = 0.03};
    plan.schedule.search = {.seed = pick(1, 9), .drops_early = pick(0, 1) == 1};
    for (const std::size_t count = pick(0, 3); plan.points.size() < count;) {
      Candidate candidate(plan.space.axes.size(), 1);
      candidate.front() = plan.points.size();
      candidate.at(1) = 3;
      plan.points.push_back({candidate, pick(0, 1)});
    }
    const Campaign built =
        plan.build({scratch.path() / "c.yaml", scratch.path() / TunedFabric::kSiteFile},
                   TunedFabric::kSiteFile);
    RC_ASSERT(facts_of(load_campaign({scratch.write("c.yaml", built.source->text())})) ==
              facts_of(built));
    RC_ASSERT(plan.to_yaml(fabric.model_site(), TunedFabric::kSiteFile) == built.source->text());
  });
}

}  // namespace
}  // namespace ibccsweep::tuning
