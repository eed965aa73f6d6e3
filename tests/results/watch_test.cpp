#include "results/hotspots/watch.hpp"

#include "report/export/exports.hpp"
#include "tests/helpers.hpp"
#include "tests/results/made_up_fabric.hpp"

namespace ibccsweep {
namespace {

constexpr std::string_view kWatchedJobs = "1|alice|cfd|h[5-12]\n2|bob|train|h[17-24]\n";

std::string times_of(const HotspotReport& report) {
  Strings spans;
  for (const Episode& episode : report.episodes) {
    spans.push_back(fmt::format("{:g}-{:g}", episode.start.count(), episode.end.count()));
  }
  return join(spans, " ");
}

/// Each letter is a reading: `a` and `b` are checkpoints of alice's and bob's jobs to h1, `A` is
/// one of alice's to h2, `s` is like `a` with stuck wait counters, `?` has no counters, and `.` is
/// idle.
HotspotReport watch_of(const MadeUpFabric& fabric, std::string_view course) {
  Watch watch(fabric.routed);
  for (double second = 0; const char letter : course) {
    FabricReading reading = fabric.reading(second++, kWatchedJobs);
    if (contains(std::string_view("aAs"), letter)) {
      fabric.incast(reading, "h[5-12]", letter == 'A' ? "h2" : "h1");
    }
    if (letter == 'b') fabric.incast(reading, "h[17-24]", "h1");
    for (const PortRef host : host_ports(fabric.routed.topology)) {
      if (letter == '?') reading.ports[host] = {std::nullopt, std::nullopt};
    }
    for (const std::string& writer : expand_hostlist(letter == 's' ? "h[5-12]" : "")) {
      for (const PortRef exit : fabric.path(writer, "h1")) reading.ports[exit].waiting.reset();
    }
    watch.add(reading);
  }
  return watch.report();
}

TEST(Watch, GivesEachBurstOneEpisodeWithItsJobAndTimesRightToAReading) {
  const MadeUpFabric fabric(8, 2);
  for_all(60, [&] {
    std::vector<std::pair<double, double>> bursts;
    for (double end = 0; bursts.size() < 3;) {
      const double start = end + (pick(20, 50) / 10.0);
      bursts.emplace_back(start, end = start + (pick(20, 50) / 10.0));
    }
    Watch watch(fabric.routed);
    for (int second = 0; second < bursts.back().second + 2; ++second) {
      FabricReading reading = fabric.reading(second, kWatchedJobs);
      for (const auto& [start, end] : bursts) {
        const double part = std::min(end, second + 1.0) - std::max<double>(start, second);
        if (part > 0) fabric.incast(reading, "h[5-12]", "h1", part);
      }
      watch.add(reading);
    }
    const HotspotReport report = watch.report();
    RC_ASSERT(report.episodes.size() == bursts.size());
    for (auto burst = bursts.begin(); const Episode& episode : report.episodes) {
      RC_ASSERT(std::abs(episode.start.count() - burst->first) < 1);
      RC_ASSERT(std::abs(episode.end.count() - burst++->second) < 1);
      RC_ASSERT(episode.ranked_jobs().at(0).job.id == "1");
      RC_ASSERT(episode.ranked_jobs().at(0).waiting.is_cause());
    }
  });
}

TEST(Watch, RootsThatTakeTurnsAreOneEpisode) {
  const HotspotReport report = watch_of(MadeUpFabric(8, 2), ".aAaA.");
  ASSERT_EQ(times_of(report), "1-5");
  EXPECT_EQ(report.episodes[0].main_roots().size(), 2U);
}

TEST(Watch, AnotherJobAtTheSameRootIsAnotherEpisode) {
  const HotspotReport report = watch_of(MadeUpFabric(8, 2), "aabbb");
  EXPECT_EQ(times_of(report), "0-2 2-5");
  ASSERT_EQ(report.users.size(), 2U);
  EXPECT_EQ(report.users[0].job.user, "bob");
}

TEST(Watch, OneSpoiledReadingNeitherEndsAnEpisodeNorMakesTheWatchUnknown) {
  const MadeUpFabric fabric(8, 2);
  EXPECT_EQ(times_of(watch_of(fabric, "aa?aa")), "0-5");
  EXPECT_EQ(watch_of(fabric, "..?..").state(), HotspotReport::State::clear);
  EXPECT_EQ(watch_of(fabric, ".??..").state(), HotspotReport::State::unknown);
}

TEST(Watch, AnEpisodeWhoseWaitCountersStickLastsAsLongAsItsRootIsLoaded) {
  EXPECT_EQ(times_of(watch_of(MadeUpFabric(8, 2), "aasss..")), "0-5");
}

TEST(Watch, KeepsOnlySoManyEpisodesButCountsTheWaitingOfAll) {
  const MadeUpFabric fabric(4, 1);
  Watch watch(fabric.routed);
  constexpr std::size_t kBursts = EpisodeLog::kMostEpisodes + 5;
  for (std::size_t second = 0; second < 2 * kBursts; ++second) {
    FabricReading reading = fabric.reading(static_cast<double>(second), "1|a|b|h[2-3]");
    if (second % 2 == 0) fabric.incast(reading, "h[2-3]", "h1");
    watch.add(reading);
  }
  const HotspotReport report = watch.report();
  EXPECT_EQ(report.episodes.size(), EpisodeLog::kMostEpisodes);
  EXPECT_EQ(report.dropped_episodes, 5U);
  EXPECT_NEAR(report.jobs.at(0).waiting.own, kBursts, 1);
}

TEST(Watch, TheFlowsOfAnEpisodeHaveEvenTheWritersThatAreStarved) {
  const MadeUpFabric fabric(8, 1);
  FabricReading reading = fabric.reading(0, "1|a|writer|h[2-5]");
  for (const auto& [writer, share] : {std::pair("h2", 0.6), {"h3", 0.39}, {"h4", 0.01}}) {
    fabric.send(reading, writer, "h1", share);
    reading.ports[fabric.host(writer)].waiting = 1 - share;
  }
  Watch watch(fabric.routed);
  watch.add(reading);
  const SeenFlows flows = watch.report().episodes.at(0).flows.at(0);
  EXPECT_EQ(hostlist_of(fabric.routed.topology, flows.from), "h[2-4]");
  EXPECT_THAT(flows.to, ElementsAre(fabric.host("h1")));
  EXPECT_EQ(flows.direction, SeenFlows::Direction::writes);
}

TEST(Watch, TheFlowsOfEachCauseGoOnlyToItsOwnServers) {
  const MadeUpFabric fabric(8, 2);
  FabricReading reading = fabric.reading(0, "1|a|one|h[2-4]\n2|b|two|h[6-8]");
  fabric.incast(reading, "h[2-4]", "h1");
  fabric.incast(reading, "h[6-8]", "h5");
  Watch watch(fabric.routed);
  watch.add(reading);
  Strings ends;
  for (const Episode& episode : watch.report().episodes) {
    ends.push_back(episode.flows.at(0).job.id + ">" +
                   hostlist_of(fabric.routed.topology, episode.flows.at(0).to));
  }
  EXPECT_THAT(ends, testing::UnorderedElementsAre("1>h1", "2>h5"));
}

TEST(Watch, TheServersThatAJobReadsFromWaitOnItsOwnAccount) {
  const MadeUpFabric fabric(8, 1);
  FabricReading reading = fabric.reading(0, "1|a|reader|h1");
  fabric.incast(reading, "h[2-5]", "h1");
  Watch watch(fabric.routed);
  watch.add(reading);
  const Episode::Waiting waiting = watch.report().jobs.at(0).waiting;
  EXPECT_EQ(waiting.caused, 0);
  EXPECT_NEAR(waiting.own, 3, 0.01);
}

TEST(WatchChange, GivesTheGainsAndSaysWhetherTheLoadWasAlike) {
  const Activity writer{"cfd", "alice", 8, 10, 0.9, true};
  const WatchSummary before{.jobs = {writer, {"train", "bob", 8, 20, 0.7}}};
  const WatchChange cured(before, {.jobs = {writer, {"train", "bob", 8, 80, 0}}});
  EXPECT_TRUE(cured.is_load_alike());
  EXPECT_EQ(cured.rows.at(0).after.name, "train");
  EXPECT_EQ(cured.rows.at(0).speed(), 4);

  EXPECT_TRUE(
      WatchChange(before, {.jobs = {{"cfd", "alice", 8, 1, 0.99}, {"train", "bob", 8, 1, 0.99}}})
          .is_load_alike());

  // The victim gains as much if the cause has merely gone, however small a part of the load it was.
  const WatchChange gone({.jobs = {writer, {"train", "bob", 800, 20, 0.7}}},
                         {.jobs = {{"train", "bob", 800, 80, 0}}});
  EXPECT_FALSE(gone.is_load_alike());
  EXPECT_THAT(gone.absent_causes, ElementsAre("cfd"));
  EXPECT_FALSE(WatchChange(before, {.jobs = {writer, {"other", "bob", 8, 80, 0}}}).is_load_alike());
}

TEST(WatchChange, ReadsBackWhatAWatchHasPrintedAndRefusesAnythingElse) {
  const MadeUpFabric fabric(8, 2);
  HotspotReport report = watch_of(fabric, "aab.");
  for (const Node& node : report.topology.nodes) report.names.push_back(node.description);
  const auto read = [](std::string_view text) {
    return read_watch_summary(make_source("before.json", text));
  };
  const std::string text = to_json(report);
  const WatchChange change(read(text), report.summary);
  EXPECT_EQ(change.similarity, 1);
  EXPECT_EQ(change.before.congested_share, 0.75);
  EXPECT_EQ(change.rows.size(), 2U);

  EXPECT_THAT(refusal([&] { return read(text.substr(0, text.size() / 2)); }),
              HasSubstr("a whole file"));
  EXPECT_THAT(refusal([&] { return read(R"({"ports": []})"); }), HasSubstr("older release"));
  EXPECT_THAT(refusal([&] { return read(R"({"ports": [], "load": 1})"); }),
              HasSubstr("this is not as"));
}

std::vector<RunningJob> jobs_in(std::string_view text) {
  return read_job_list(make_source("jobs.txt", text));
}

TEST(JobList, GivesTheSameAsSqueueSacctOrASpreadsheetWritesIt) {
  const std::vector<RunningJob> clean{{{"7_1", "alice", "a|b"}, "h[1,3]"}};
  for (const char* text :
       {"7_1|alice|a|b|h[1,3]", "7_1|alice|a|b|h[1,3]  # urgent",
        "\xef\xbb\xbfJOBID|USER|NAME|NODELIST\r\n 7_1 | alice |a|b| h[1,3]\r\n\r\n",
        "# now\n|||\n7_1|alice|a|b|h[1,3]|\n", "\"7_1|alice|a|b|h[1,3]\"\n"}) {
    EXPECT_EQ(jobs_in(text), clean) << text;
  }
}

TEST(JobList, NamesTheLineAndTheCauseOfARefusal) {
  const auto message = [](std::string_view text) { return refusal([&] { return jobs_in(text); }); };
  EXPECT_THAT(message("1|a|b|h1\n2,a,b,h2"),
              testing::ContainsRegex("jobs.txt:2.*id.user.name.hostlist"));
  EXPECT_THAT(message("1|a|b|h[1-"), HasSubstr("jobs.txt:1"));
  EXPECT_THAT(message("1|a|b|h1\n1|c|b|h2"), HasSubstr("another user or name"));
}

TEST(Hostlist, WhatIsWrittenExpandsToTheSameHosts) {
  EXPECT_EQ(to_hostlist({"n10", "n09", "oss1", "n08", "n12", "n09", "login"}),
            "login,n[08-10,12],oss1");
  for_all(300, [] {
    std::set<std::string> hosts;
    for (unsigned count = pick(1, 30); count-- > 0;) {
      hosts.insert(fmt::format("{}{:0{}}{}", pick(1) == 0 ? "n" : "r1n", pick(0, 12), pick(1, 3),
                               pick(0, 3) == 0 ? "-ib" : ""));
    }
    const Strings again = expand_hostlist(to_hostlist({hosts.begin(), hosts.end()}));
    RC_ASSERT(again.size() == hosts.size());
    RC_ASSERT(std::set(again.begin(), again.end()) == hosts);
  });
}

}  // namespace
}  // namespace ibccsweep
