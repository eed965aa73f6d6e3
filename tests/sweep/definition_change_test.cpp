#include "sweep/definition_change.hpp"

#include "tests/helpers.hpp"

namespace ibccsweep {
namespace {

Remedy remedy_for(const char* key, std::optional<std::string> before = "1",
                  std::optional<std::string> now = "2") {
  return DefinitionChange{key, std::move(before), std::move(now)}.remedy();
}

TEST(DefinitionChange, InHowOutputIsReadNeedsAReparse) {
  for (const char* key : {"expect", "objective.maximize", "workloads.w.metrics.timeout",
                          "workloads.w.parser", "workloads.w.parser.row"}) {
    EXPECT_EQ(remedy_for(key), Remedy::reparse) << key;
  }
}

TEST(DefinitionChange, InWhatIsMeasuredNeedsANewDirectory) {
  for (const char* key :
       {"settings.threshold", "workloads", "workloads.timeout.command", "workloads.w.env.timeout",
        "search.seed", "base file.qos", "whereabouts"}) {
    EXPECT_EQ(remedy_for(key), Remedy::new_directory) << key;
  }
}

TEST(DefinitionChange, ExtendsOnlyWhereItAdds) {
  EXPECT_EQ(remedy_for("repeats", "9", "10"), Remedy::extend);
  EXPECT_EQ(remedy_for("repeats", "10", "9"), Remedy::new_directory);
  EXPECT_EQ(remedy_for("search.budget", std::nullopt, "9"), Remedy::new_directory);
  EXPECT_EQ(remedy_for("cct.mine", std::nullopt, "0:1"), Remedy::extend);
  EXPECT_EQ(remedy_for("cct.mine", "0:1", "0:2"), Remedy::new_directory);
  EXPECT_EQ(remedy_for("baselines.current", "listed", std::nullopt), Remedy::new_directory);
  EXPECT_EQ(remedy_for("workloads.w.timeout"), Remedy::extend);
}

TEST(DefinitionChange, InTheLaunchersArgumentsExtendsOnlyUnderSlurm) {
  const DefinitionChange change{"site.launcher.args", "a", "b"};
  EXPECT_EQ(change.remedy(LauncherKind::slurm), Remedy::extend);
  EXPECT_EQ(change.remedy(), Remedy::new_directory);
}

TEST(DefinitionChange, IsListedUnlessItNeedsNoRemedy) {
  const auto changes = definition_changes({{"a", "1"}, {"b", "1"}, {"site.fabric.shared", "true"}},
                                          {{"b", "1"}, {"c", "1"}});
  ASSERT_EQ(changes.size(), 2);
  EXPECT_EQ(changes[0].now, std::nullopt);
  EXPECT_EQ(changes[1].key, "c");
}

}  // namespace
}  // namespace ibccsweep
