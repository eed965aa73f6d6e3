#include "tests/helpers.hpp"
#include "workload/launch/launcher.hpp"

namespace ibccsweep {
namespace {

Strings srun_line(const Placement& placement, const Strings& site_arguments = {}) {
  Launcher launcher;
  launcher.kind = LauncherKind::slurm;
  launcher.arguments = site_arguments;
  launcher.slurm_job = "7";
  Task task;
  task.command.arguments = {"true"};
  return launcher.launch(task, placement).at(0).arguments;
}

TEST(Srun, NamedHostsGetNoNodeCountWhichSlurm24Refuses) {
  const Strings line = srun_line({.hosts = {"h4", "h2"}, .ranks = 3}, {"--nodes=2"});
  EXPECT_THAT(line, testing::IsSupersetOf({"--ntasks=3", "--distribution=arbitrary"}));
  EXPECT_THAT(line, Not(testing::Contains(testing::StartsWith("--nodes"))));
}

TEST(Srun, StepsShareMemoryWhateverTheAllocationAsksFor) {
  const Strings line = srun_line({.ranks = 2}, {"--mem-per-cpu", "2G"});
  EXPECT_THAT(line, testing::IsSupersetOf({"--jobid=7", "--overlap", "--mem=0"}));
  EXPECT_THAT(line, Not(testing::Contains("--mem-per-cpu")));
}

}  // namespace
}  // namespace ibccsweep
