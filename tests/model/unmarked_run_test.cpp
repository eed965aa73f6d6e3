#include "tests/model/two_switches.hpp"
#include "tests/property.hpp"

namespace ibccsweep::model {
namespace {

using namespace std::chrono_literals;

TEST(UnmarkedRun, GivesExactlyWhatASimulationWould) {
  unsigned reused = 0;
  unsigned simulated = 0;
  for_all(60, [&] {
    TwoSwitches fabric{.timing = {100us, 500us}};
    for (unsigned count = pick(1, 4); count > 0; --count) {
      const unsigned from = pick(0, 6);
      fabric.add(
          fmt::format("h{}", from + 1), fmt::format("h{}", ((from + pick(1, 6)) % 7) + 1),
          {pick(0, 1), pick(1000, 9000), pick(1, 6), pick(1, 2), static_cast<Probe>(pick(0, 1))});
    }
    UnmarkedRun unmarked;
    const auto off = fabric.run(unmarked);
    fabric.turn_cc_on();
    fabric.settings.switches.threshold = pick(1, 15);
    fabric.settings.adapters.port_control = pick(0, 1);
    fabric.settings.adapters.levels[0].ccti_min = pick(0, 5) / 5;

    const auto on = fabric.run(unmarked);
    ++(on == off ? reused : simulated);
    const Measurement fresh = fabric.run();
    RC_ASSERT(on->hops == fresh.hops);
    for (std::size_t flow = 0; flow < fresh.flows.size(); ++flow) {
      RC_ASSERT(on->flows[flow].result.series == fresh.flows[flow].result.series);
      RC_ASSERT(on->flows[flow].throttling == fresh.flows[flow].throttling);
      RC_ASSERT(on->flows[flow].marks == fresh.flows[flow].marks);
    }
  });
  EXPECT_GT(reused, 5);
  EXPECT_GT(simulated, 5);
}

}  // namespace
}  // namespace ibccsweep::model
