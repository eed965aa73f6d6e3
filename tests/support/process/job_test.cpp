#include "support/process/job.hpp"

#include "support/number.hpp"
#include "support/process/cleanup_note.hpp"
#include "support/signals.hpp"
#include "tests/helpers.hpp"
#include "workload/launch/launcher.hpp"
#include "workload/launch/slurm.hpp"

namespace ibccsweep {
namespace {

using namespace std::chrono_literals;

/// Runs `script`, which writes the id of a process that it leaves to `pid`, and ends the job.
void expect_no_survivor(const std::string& script) {
  const Scratch scratch;
  JobRegistry jobs;
  pid_t survivor = 0;
  {
    const Job job({{.arguments = {"sh", "-c", script}, .directory = scratch.path()}}, jobs);
    for (const Deadline deadline = after(20s); survivor == 0 && !passed(deadline); pause_for(5ms)) {
      survivor = static_cast<pid_t>(
          to_unsigned(trim(try_read_file(scratch.path() / "pid").value_or(""))).value_or(0));
    }
    ASSERT_TRUE(process_birth(survivor)) << script;
  }
  EXPECT_FALSE(process_birth(survivor)) << script;
}

TEST(CleanupNote, KeepsTheVariablesThatWereUnset) {
  const Scratch scratch;
  const CleanupNote note(scratch.path() / "note");
  (void)note.add({.arguments = {"/bin/sh", "-c", "echo \"$KEPT ${HOME-unset}\" >seen"},
                  .environment = {{"KEPT", "a=b"}, {"HOME", std::nullopt}},
                  .directory = scratch.path()});
  CleanupNote::run_pending(scratch.path() / "note");
  EXPECT_EQ(read_file(scratch.path() / "seen"), "a=b unset\n");
}

TEST(Job, EndsItsWholeTree) {
  const std::string leaf = "sh -c 'echo $$ > pid; exec sleep 100'";
  expect_no_survivor(leaf + " & wait");
  expect_no_survivor(leaf + " &");
  expect_no_survivor("setsid " + leaf + " &");
  expect_no_survivor("env -i " + leaf + " &");
  expect_no_survivor("setsid env -i " + leaf + " & wait");
  expect_no_survivor("trap '' TERM; " + leaf + " & wait");
}

TEST(Job, ReportsTheFirstFailureWithoutWaitingForTheRest) {
  JobRegistry jobs;
  Job job({{{"sleep", "100"}}, {{"sh", "-c", "exit 3"}}, {{"sleep", "100"}}}, jobs);
  EXPECT_EQ(job.wait(after(50s)).value().code, 3);
}

TEST(Job, FindsTheCauseAmongItsLaunchersRemarks) {
  const std::string rule = std::string(74, '-') + '\n';
  EXPECT_EQ(likely_cause("one\ntwo\nsrun: error: h1: task 0: Exited with exit code 1\n"), "two");
  EXPECT_EQ(likely_cause("no file\n" + rule + "Primary job terminated\n" + rule), "no file");
  EXPECT_EQ(likely_cause(rule + "There are not enough slots\nmore\n" + rule),
            "There are not enough slots");
  EXPECT_EQ(likely_cause("ibccsweep-verbs: a: no device\nibccsweep-verbs: b: lost a\n"),
            "ibccsweep-verbs: a: no device");
  EXPECT_EQ(likely_cause("[a:9] *** Process received signal ***\n[a:9] Signal: Bus error (7)\n"
                         "[a:9] Signal code:  (-6)\n[a:9] *** End of error message ***\n"),
            "[a:9] Signal: Bus error (7)");
}

TEST(Child, GetsItsArgumentsAsTyped) {
  const Captured result = capture({{"printf", "[%s]", "a b", "", "\"q\"", "'", "$HOME", "*"}}, 20s);
  EXPECT_EQ(result.output, "[a b][][\"q\"]['][$HOME][*]");
}

TEST(Child, SaysWhyItCannotStart) {
  const Scratch scratch;
  const auto why = [](const std::string& program) {
    return [=] { (void)capture({{program}}, 20s); };
  };
  EXPECT_THAT(why("no-such-program"), testing::ThrowsMessage<Error>(HasSubstr("not on the PATH")));
  EXPECT_THAT(why(scratch.write("plain", "text")),
              testing::ThrowsMessage<Error>(HasSubstr("Permission denied")));
}

TEST(Launcher, BuildsAnMpirunLine) {
  const Launcher launcher{LauncherKind::mpirun, {"--quiet"}};
  const auto commands = launcher.launch({{{"bench", "a b"}, {{"X", "1"}}}}, {.ranks = 3});
  EXPECT_THAT(commands.at(0).arguments,
              ElementsAre("mpirun", "--quiet", "-n", "3", "-x", "X", "bench", "a b"));
  EXPECT_THROW((void)launcher.launch({{{"bench"}}}, {{"n1"}, 3, 2}), Error);
}

TEST(Slurm, SortsOptionsBetweenTheAllocationAndItsSteps) {
  const SlurmArguments sorted({"-p", "big", "--mpi", "pmix", "--time=5", "-c4", "--cpu-bind=none"});
  EXPECT_THAT(sorted.allocation, ElementsAre("-p", "big", "--time=5", "-c4"));
  EXPECT_THAT(sorted.step, ElementsAre("--mpi", "pmix", "-c4", "--cpu-bind=none"));
}

TEST(Slurm, ReadsTimesLeft) {
  EXPECT_EQ(parse_slurm_time("4:05"), 245s);
  EXPECT_EQ(parse_slurm_time("2-03:00:01"), 51h + 1s);
  EXPECT_EQ(parse_slurm_time("UNLIMITED"), std::nullopt);
}

}  // namespace
}  // namespace ibccsweep
