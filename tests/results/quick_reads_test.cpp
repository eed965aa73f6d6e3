// A view that reads most trials only in outline must say what it would say of the whole log.

#include "results/analysis/quick_reads.hpp"

#include "report/export/json_views.hpp"
#include "report/table.hpp"
#include "report/terminal/best_view.hpp"
#include "report/terminal/overview.hpp"
#include "report/terminal/status_view.hpp"
#include "results/index/attempts.hpp"
#include "results/index/index.hpp"
#include "results/index/records.hpp"
#include "tests/helpers.hpp"
#include "tests/property.hpp"

namespace ibccsweep {
namespace {

Space space_of_twelve() {
  return Space({{"threshold", {Value::of(1), Value::of(2), Value::of(3), Value::of(4)}, 0, true},
                {"var_mpi", {{"1.10", 1.1}, Value::of(2), Value::word("x")}, 1}});
}

Slot any_recorded_slot(const Space& space, unsigned repeats, bool is_imported) {
  Slot slot{.point = pick(0, 11), .repeat = pick(1, repeats)};
  // An imported study numbers its points in its own way.
  slot.axes = space.at(is_imported ? 11 - *slot.point : *slot.point);
  if (pick(0, 6) == 0) {
    slot.point.reset();
    slot.baseline = pick(0, 3) == 0 ? Baseline::current : Baseline::cc_off;
    slot.axes = space.other_axes(slot.axes);
  }
  return slot;
}

void give_any_outcome(Trial& trial) {
  trial.status = pick(0, 3) == 0 ? static_cast<Status>(pick(1, 4)) : Status::ok;
  trial.verified = pick(0, 30) > 0;
  if (trial.status != Status::ok) {
    trial.reason = fmt::format("reason {}", trial.number);
    return;
  }
  trial.metrics = {{"w_gbps", Value::of(pick(0, 99) / 7.0)}};
  if (pick(0, 9) == 0) trial.metrics[fmt::format("w_rare{}", pick(0, 2))] = Value::of(pick(0, 9));
  if (pick(0, 9) > 0) trial.score = pick(0, 12) / 3.0;
  if (pick(0, 5) == 0) trial.violations = {"w_gbps > 1"};
  trial.expectations = {{"w_gbps > 2", true}, {"w_gbps > 3", pick(0, 5) > 0}};
  if (pick(0, 5) == 0) trial.output_warnings = {"odd", "w: " + std::string(kUnsettledWarning)};
}

/// With several runs, attempts that were made again, ties, and often a confirmation at the end.
std::string any_log() {
  const Run run{.name = "any",
                .definition = {{"objective.subject_to", "w_gbps > 1"}},
                .space = space_of_twelve(),
                .planned_trials = pick(1, 90),
                .direction = pick(0, 1) == 0 ? Direction::maximize : Direction::minimize};
  const unsigned repeats = pick(1, 3);
  const bool is_imported = pick(0, 4) == 0;
  const unsigned explored = pick(0, 50);
  const unsigned count = explored + (pick(0, 1) * pick(0, 12));
  std::string log = header_record() + to_record(run);
  std::size_t runs = 1;
  for (unsigned number = 1; number <= count; ++number) {
    Trial trial{.number = number,
                .run = runs,
                .slot = any_recorded_slot(run.space, repeats, is_imported),
                .fabric = FabricKind::hardware,
                .started = fmt::format("2024-02-29T10:{:02}:{:02}.000Z", number / 60, number % 60),
                .steps = {{Step::Kind::workload, "w", Seconds(0), Seconds(0.5)}}};
    if (number > explored) trial.slot.role = Role::confirmation;
    give_any_outcome(trial);
    log += to_record(trial);
    if (pick(0, 30) == 0) {
      log += to_record(run);
      ++runs;
    }
  }
  return log + (pick(0, 3) == 0 ? R"({"trial": 99, "ru)" : "");
}

std::string said_by_list(const Results& results, const Selection& selection) {
  return overview(results, selection, {}) + overview(results, selection, {true, 70}) +
         to_json(trial_rows(results, select_trials(results, selection)));
}

std::string said_by_best(const Results& results, Standings standings, std::size_t rows) {
  try {
    const Best view(results, std::move(standings), rows);
    return to_text(view) + to_json(view);
  } catch (const Error& error) {
    return error.what();
  }
}

std::string said_by_best(RankedResults read, std::size_t rows) {
  return said_by_best(read.results, std::move(read.standings), rows);
}

std::string said_by_status(const Results& results) {
  const RunStatus view(results, Holder{.name = "a run"});
  return to_text(view, 500) + to_json(view);
}

TEST(QuickReads, GiveTheAnswersOfTheFullRead) {
  const Scratch scratch;
  for_all(300, [&] {
    scratch.write("index.jsonl", any_log());
    const Results whole = read_results(scratch.path());
    const std::size_t rows = pick(1, 5);
    const Selection top{.top = rows};
    RC_ASSERT(said_by_list(read_for_list(scratch.path(), top), top) == said_by_list(whole, top));
    RC_ASSERT(said_by_best(read_for_best(scratch.path(), rows), rows) ==
              said_by_best(whole, Standings(whole), rows));
    RC_ASSERT(said_by_status(read_for_status(scratch.path())) == said_by_status(whole));
  });
}

TEST(QuickReads, ShowTheFirstRowsOfTheWholeSortedList) {
  const Scratch scratch;
  // Only the first two cells of each row, since the other columns depend on the rows shown.
  const auto points_in = [](const std::string& table) {
    Strings points;
    for (const auto line : words(table, "\n")) {
      points.push_back(fmt::format("{} {}", words(line).at(0), words(line).at(1)));
    }
    return Strings(points.begin() + 1, points.end());
  };
  for_all(150, [&] {
    scratch.write("index.jsonl", any_log());
    const Selection top{.top = pick(1, 5)};
    Strings expected = points_in(overview(read_results(scratch.path()), {.sort = "score"}, {}));
    expected.resize(std::min(expected.size(), *top.top));
    RC_ASSERT(points_in(overview(read_for_list(scratch.path(), top), top, {})) == expected);
  });
}

TEST(Attempts, AreLastWhereTheKeysOfTheirSlotsSaySo) {
  const Scratch scratch;
  for_all(100, [&] {
    scratch.write("index.jsonl", any_log());
    const Results results = read_results(scratch.path());
    std::vector<const Trial*> expected;
    for (const auto& [key, trial] : results.last_attempts()) expected.push_back(trial);
    std::ranges::sort(expected);
    RC_ASSERT(current_trials(results) == expected);
  });
}

/// Records one more run, with a trial of `point` that has its number for a score.
void add_scored_point(const Path& directory, std::uint64_t point) {
  Index index(directory);
  index.begin({.name = "test", .space = space_of_twelve()});
  Trial trial = index.open_trial({.point = point, .axes = space_of_twelve().at(point)});
  trial.score = point;
  index.record(trial);
}

TEST(QuickReads, LeaveTheTrialsThatAreNotShownInOutline) {
  const Scratch scratch;
  for (const std::uint64_t point : {1, 7, 3}) add_scored_point(scratch.path(), point);
  const Results results = read_for_best(scratch.path(), 1).results;
  EXPECT_THAT(results.trials.at(0).slot.axes, IsEmpty());
  EXPECT_EQ(results.trials.at(0).score, 1);
  EXPECT_EQ(results.trials.at(1).slot.axes, space_of_twelve().at(7));
}

TEST(QuickReads, NeverBelieveAStaleMissingOrDamagedDatabase) {
  const Scratch scratch;
  const Path database = scratch.path() / "index.db";
  const auto said = [&] {
    return said_by_list(read_for_list(scratch.path(), {.top = 1}), {.top = 1}) +
           said_by_best(read_for_best(scratch.path(), 1), 1) +
           said_by_status(read_for_status(scratch.path()));
  };
  add_scored_point(scratch.path(), 1);
  const std::string stale = read_file(database);
  add_scored_point(scratch.path(), 7);
  const std::string fresh = read_file(database);
  const std::string right = said();
  EXPECT_THAT(right, HasSubstr("Point 7 has the best score"));
  for (const std::string& bytes : {stale, fresh.substr(0, fresh.size() / 2), std::string("junk"),
                                   fresh.substr(0, 16) + std::string(fresh.size() - 16, 'x')}) {
    write_file(database, bytes);
    EXPECT_EQ(said(), right);
  }
  remove(database);
  EXPECT_EQ(said(), right);
  EXPECT_FALSE(exists(database));
}

TEST(QuickReads, RefuseADamagedLineThatTheyWouldNotShow) {
  const Scratch scratch;
  for (const std::uint64_t point : {1, 7}) add_scored_point(scratch.path(), point);
  scratch.write("index.jsonl", replace_all(read_file(scratch.path() / "index.jsonl"),
                                           R"("point":1,)", R"("point":1,,)"));
  EXPECT_THAT(refusal([&] { return read_for_best(scratch.path(), 1); }),
              HasSubstr("index.jsonl:3: this record is damaged"));
}

}  // namespace
}  // namespace ibccsweep
