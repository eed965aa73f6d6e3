#include "results/index/index.hpp"

#include <bit>
#include <cmath>
#include <sstream>

#include "results/index/records.hpp"
#include "tests/helpers.hpp"
#include "tests/property.hpp"

namespace ibccsweep {
namespace {

ParsedLog parse_text(std::string_view text) {
  std::istringstream log{std::string(text)};
  return parse_log(log, "log");
}

Trial full_trial(const Index& index, std::uint64_t point) {
  Trial trial = index.open_trial({.point = point, .axes = {{"var_mpi", {"1.10", 1.1}}}});
  trial.reason = "a \"line\"\nbreak";
  trial.steps = {{Step::Kind::workload, "w", Seconds(0.5), Seconds(2)}};
  trial.counters = {{"w_gbps", Value::of(0.1 + 0.2)}};
  trial.metrics.set("w_gbps", 0.1 + 0.2);
  trial.flows = {{"w", "victim", 2, "h1", "h4", Gbps(1.5)}};
  trial.unsettled = {"w"};
  trial.score = 3;
  trial.expectations = {{"a > b", false}};
  trial.mismatches = {{"h1", {"cct", "1", "2"}}};
  trial.hottest_ports = {{"s1 port 1", "h1", 1ULL << 60, 2, 3}};
  trial.notes = {"note"};
  trial.output_warnings = {"warning"};
  return trial;
}

void add_trials(const Path& directory, std::uint64_t count) {
  Index index(directory);
  index.begin({.name = "test", .space = Space({{"var_mpi", {{"1.10", 1.1}}}})});
  for (std::uint64_t point = 0; point < count; ++point) index.record(full_trial(index, point));
}

TEST(Index, ReadsBackEveryField) {
  const Scratch scratch;
  Index index(scratch.path());
  index.begin({.name = "test"});
  const std::string written = to_record(index.record(full_trial(index, 4)));
  const Trial back = read_results(scratch.path()).trials.at(0);
  EXPECT_EQ(to_record(back), written);
  EXPECT_EQ(back.slot.axes.at("var_mpi").text, "1.10");
  EXPECT_EQ(back.metrics.find("w_gbps"), 0.1 + 0.2);
  EXPECT_EQ(back.hottest_ports.at(0).xmit_wait, 1ULL << 60);
}

TEST(Index, WritesEveryStoredTrialOfAReleaseBackAsItWas) {
  for (const char* results : {"1.0.0/results", "1.1.0/results", "1.1.0/dcqcn/results"}) {
    const Path directory = project_file("tests/releases") / results;
    const std::string log = read_file(directory / "index.jsonl");
    for (const Trial& trial : read_results(directory).trials) {
      if (trial.is_unsettled()) continue;  // Its warning has become a field.
      EXPECT_THAT(log, HasSubstr(to_record(trial)));
    }
  }
}

TEST(Index, ConvertsTheUnsettledWarningOfAnOldRecord) {
  const std::string warning =
      "w: the flows had not settled by the end of the simulated time; lengthen fabric.simulate";
  const Trial old{.run = 1, .slot = {.point = 0}, .output_warnings = {"w: odd", warning}};
  EXPECT_FALSE(old.is_unsettled());
  const auto trial = std::get<Trial>(parse_record(to_record(old)));
  EXPECT_EQ(trial.unsettled, Strings{"w"});
  EXPECT_EQ(trial.output_warnings, Strings{"w: odd"});
  EXPECT_EQ(trial.warnings().size(), 2);
  EXPECT_EQ(std::get<Trial>(parse_record(to_record(trial))).unsettled, Strings{"w"});
}

TEST(Index, TakesASimulatedRunWithoutAVersionForOneOfTheFirstModel) {
  const auto stored_version = [](const ibccsweep::Run& run) {
    return std::get<ibccsweep::Run>(parse_record(to_record(run))).model_version;
  };
  EXPECT_EQ(stored_version({.facts = {{"model", "20ms"}}, .model_version = 7}), 7);
  EXPECT_EQ(stored_version({.facts = {{"model", "20ms"}}}), 1);
  EXPECT_EQ(stored_version({}), 0);
}

TEST(Index, NeverReadsItsDatabase) {
  const Scratch scratch;
  add_trials(scratch.path(), 2);
  scratch.write("index.db", "junk");
  EXPECT_EQ(read_results(scratch.path()).trials.size(), 2);
}

TEST(Results, TellTheLastAttemptAtASlotAndTheFirstThatRan) {
  const Results results{.trials = {{.slot = {.point = 0}, .status = Status::interrupted},
                                   {.slot = {.point = 0}, .status = Status::failed},
                                   {.slot = {.point = 0, .repeat = 2}},
                                   {.slot = {.point = 0}}}};
  std::vector<std::pair<bool, bool>> found;
  for (const Attempt each : results.attempts()) {
    found.emplace_back(each.is_last, each.is_first_to_run);
  }
  EXPECT_EQ(found, (decltype(found){{false, false}, {false, true}, {true, true}, {true, false}}));
  EXPECT_EQ(results.current_trials(), (std::vector{&results.trials[2], &results.trials[3]}));
}

TEST(MetricValues, AreSortedByNameAndShareTheirNames) {
  MetricValues first;
  MetricValues second;
  for (const char* name : {"b", "a", "b"}) first.set(std::string(name), name[0]);
  second.set(std::string("a"), 1);
  EXPECT_EQ(std::vector(first.begin(), first.end()),
            (std::vector<MetricValues::Entry>{{"a", 'a'}, {"b", 'b'}}));
  EXPECT_EQ(first.find("c"), std::nullopt);
  EXPECT_EQ(first.begin()->first.data(), second.begin()->first.data());
}

TEST(Index, ALogCutAtAnyByteKeepsItsWholeRecords) {
  const Scratch scratch;
  add_trials(scratch.path(), 2);
  const std::string log = read_file(scratch.path() / "index.jsonl");
  for (std::size_t length = 0; length <= log.size(); ++length) {
    const std::string_view cut(log.data(), length);
    const ParsedLog parsed = parse_text(cut);
    ASSERT_EQ(parsed.results.trials.size(),
              std::max<std::ptrdiff_t>(std::ranges::count(cut, '\n') - 2, 0));
    ASSERT_EQ(parsed.whole_bytes, cut.rfind('\n') + 1);
  }
}

TEST(Index, AWriterGoesOnAfterACutRecord) {
  const Scratch scratch;
  add_trials(scratch.path(), 2);
  const Path log = scratch.path() / "index.jsonl";
  resize_file(log, file_size(log) - 20);
  add_trials(scratch.path(), 1);
  const Results results = read_results(scratch.path());
  ASSERT_EQ(results.trials.size(), 2);
  EXPECT_EQ(results.trials[1].number, 2);
  EXPECT_EQ(results.trials[1].run, 2);
}

TEST(Index, RefusesDamageAndNewerFormats) {
  EXPECT_THAT(
      refusal([] { return parse_text(header_record() + "{oops\n" + to_record(ibccsweep::Run())); }),
      HasSubstr("log:2: this record is damaged"));
  EXPECT_THAT(refusal([] { return parse_text("{\"ibccsweep_index\":2}\n"); }),
              HasSubstr("format 2"));
}

TEST(Index, ReadsBackAnyNumberToItsLastBit) {
  const std::string start = header_record() + to_record(ibccsweep::Run());
  const auto read_back = [&](double number) {
    const Trial trial{.run = 1, .slot = {.point = 0}, .score = number};
    return parse_text(start + to_record(trial)).results.trials.at(0).score;
  };
  using Limits = std::numeric_limits<double>;
  for (const double number : {Limits::max(), Limits::lowest(), Limits::denorm_min(), 0.0, 1e22}) {
    EXPECT_EQ(read_back(number), number);
  }
  for_all(2000, [&] {
    std::uint64_t bits = 0;
    for (int part = 0; part < 4; ++part) bits = bits << 16 | pick(0, 0xffff);
    const auto number = std::bit_cast<double>(bits);
    RC_PRE(std::isfinite(number));
    RC_ASSERT(read_back(number) == number);
  });
}

TEST(Index, RefusesARecordOfAnotherShape) {
  const std::string start = header_record() + to_record(ibccsweep::Run());
  const std::string good = to_record(Trial{.run = 1, .slot = {.point = 0}, .reason = "why"});
  for (const std::string& bad :
       {std::string("[]\n"), std::string("\n"), std::string(1'000'000, '[') + '\n',
        replace_all(good, R"("why")", "5"), replace_all(good, "why", "\xff"),
        replace_all(good, R"("status")", R"("state")"), replace_all(good, "\n", "}\n"),
        replace_all(good, R"("axes")", R"("steps":[["apply"]],"axes")"),
        replace_all(good, "\n", std::string("\0x\n", 3))}) {
    EXPECT_THAT(refusal([&] { return parse_text(fmt::format("{}{}{}", start, bad, good)); }),
                HasSubstr("log:3: this record is damaged"));
  }
}

TEST(Index, OpensAfterAnEditorOrAPowerCut) {
  const std::string log = header_record() + to_record(ibccsweep::Run()) +
                          to_record(Trial{.run = 1, .slot = {.point = 0}});
  for (const std::string& text :
       {"\xef\xbb\xbf" + replace_all(log, "\n", "\r\n"), log + std::string(50, '\0') + "}\n"}) {
    EXPECT_EQ(parse_text(text).results.trials.size(), 1);
  }
}

TEST(Index, AWriterLeavesADatabaseOfANewerSchemaAlone) {
  const Scratch scratch;
  add_trials(scratch.path(), 1);
  std::string database = read_file(scratch.path() / "index.db");
  database.at(63) = 2;  // the last byte of user_version
  scratch.write("index.db", database);
  EXPECT_THAT(refusal([&] { return Index(scratch.path()).directory().string(); }),
              HasSubstr("has schema version 2"));
}

TEST(Index, HasOneWriterAtATime) {
  const Scratch scratch;
  add_trials(scratch.path(), 1);
  const auto open = [&] {
    return refusal([&] { return Index(scratch.path()).directory().string(); });
  };
  {
    const Index first(scratch.path());
    EXPECT_THAT(open(), HasSubstr(fmt::format("is being written by process {}", ::getpid())));
  }
  scratch.write("writer", "elsewhere 1 boot+1 root\n");
  EXPECT_THAT(open(), HasSubstr("on elsewhere; if that process is gone, delete"));
  scratch.write("writer", host_name() + " 1 another-boot+1 root\n");
  EXPECT_EQ(open(), "<accepted>");
}

}  // namespace
}  // namespace ibccsweep
