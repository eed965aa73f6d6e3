#include "tests/helpers.hpp"
#include "tests/property.hpp"
#include "traffic/round_progress.hpp"
#include "traffic/round_timer.hpp"
#include "workload/flows/limits.hpp"

namespace ibccsweep {
namespace {

using namespace std::chrono_literals;

constexpr Clock::time_point kRoundsStart{1h};

/// The ranks of a collective, on a network that delivers and acknowledges parts in any order.
class ShuffledCollective {
 public:
  ShuffledCollective(CollectiveRound round, unsigned parts, unsigned rounds)
      : round_(round), parts_(parts), rounds_(rounds), ended_(round.ranks) {
    for (std::size_t rank = 0; rank < round.ranks; ++rank) ranks_.emplace_back(round, rank, parts);
    for (std::size_t rank = 0; rank < round.ranks; ++rank) begin_step(rank);
  }

  /// Returns how many rounds each rank has ended once nothing is under way.
  std::vector<unsigned> run() {
    while (!events_.empty()) {
      std::swap(events_[pick(static_cast<unsigned>(events_.size() - 1))], events_.back());
      const Event event = events_.back();
      events_.pop_back();
      if (event.is_arrival) {
        ranks_[event.to].receive_part(event.from);
        ++arrived_[{event.from, event.to}];
      } else {
        ranks_[event.from].acknowledge_part();
      }
      advance(event.is_arrival ? event.to : event.from);
    }
    return ended_;
  }

 private:
  struct Event {
    std::size_t from = 0;
    std::size_t to = 0;
    bool is_arrival = false;
  };

  [[nodiscard]] unsigned parts_from(std::size_t rank) const {
    return round_.collective == Collective::gather && rank == 0 ? 1 : parts_;
  }

  void begin_step(std::size_t rank) {
    const RankRange peers = ranks_[rank].begin_step();
    for (std::size_t i = 0; i < peers.count; ++i) {
      const std::size_t to = (peers.first + i) % round_.ranks;
      for (const bool is_arrival : {false, true}) {
        events_.insert(events_.end(), parts_from(rank), {rank, to, is_arrival});
      }
      // A receive is posted again when the arrival is seen, so the rest must fit into the queue.
      const unsigned unseen = (sent_[{rank, to}] += parts_from(rank)) - arrived_[{rank, to}];
      RC_ASSERT(unseen <= receive_depth(round_) * parts_from(rank));
    }
  }

  void advance(std::size_t rank) {
    while (ended_[rank] < rounds_ && ranks_[rank].step_is_done()) {
      if (ranks_[rank].is_last_step()) {
        ++ended_[rank];
        require_whole_round(rank);
      }
      if (ended_[rank] < rounds_) begin_step(rank);
    }
  }

  void require_whole_round(std::size_t rank) {
    std::map<std::size_t, unsigned> due;
    for (std::size_t step = 0; step < round_.steps(); ++step) {
      const RankRange peers = round_.exchange(rank).receives_from;
      for (std::size_t i = 0; i < peers.count; ++i) due[(peers.first + i) % round_.ranks] += parts_;
    }
    for (const auto& [from, parts] : due) {
      const unsigned arrived = arrived_[{from, rank}];
      RC_ASSERT(arrived >= parts * ended_[rank]);
    }
    // No sender of a gather may have gone on before its root has had the whole round.
    if (round_.collective == Collective::gather) RC_ASSERT(ended_[rank] <= ended_[0] + 1);
  }

  CollectiveRound round_;
  unsigned parts_;
  unsigned rounds_;
  std::vector<RoundProgress> ranks_;
  std::vector<unsigned> ended_;
  std::vector<Event> events_;
  std::map<std::pair<std::size_t, std::size_t>, unsigned> sent_;
  std::map<std::pair<std::size_t, std::size_t>, unsigned> arrived_;
};

TEST(RoundProgress, EndsEveryRoundWholeInAnyOrderOfEvents) {
  for_all(200, [] {
    const CollectiveRound round{static_cast<Collective>(pick(0, 3)), pick(2, 6)};
    const unsigned rounds = pick(1, 4);
    RC_ASSERT(ShuffledCollective(round, pick(1, 3), rounds).run() ==
              std::vector(round.ranks, rounds));
  });
}

TEST(RoundProgress, WaitsForEveryAcknowledgement) {
  RoundProgress progress({Collective::allgather, 2}, 0, 2);
  progress.begin_step();
  progress.receive_part(1);
  progress.receive_part(1);
  progress.acknowledge_part();
  EXPECT_FALSE(progress.step_is_done());
  progress.acknowledge_part();
  EXPECT_TRUE(progress.step_is_done());
}

Window window_for_rounds(Seconds length) {
  return {{kRoundsStart, 10ms, length}, 4, 5, [](bool) { return false; }};
}

TEST(RoundTimes, LeaveOutTheWarmUpAndCountAnUnfinishedRoundOnlyIfItIsTheSlowest) {
  const auto time_with_last_round_from = [](Clock::duration began) {
    Window window = window_for_rounds(90ms);
    for (const auto& [from, to] : {std::pair(0ms, 9ms), {9ms, 11ms}, {20ms, 24ms}}) {
      window.tick(kRoundsStart + to);
      window.round(0, kRoundsStart + from);
    }
    window.tick(kRoundsStart + 5s);
    window.round(0, kRoundsStart + began);
    return window.round_time(0).value();
  };
  EXPECT_DOUBLE_EQ(time_with_last_round_from(97ms).mean_us, 3000);
  EXPECT_DOUBLE_EQ(time_with_last_round_from(97ms).p99_us, 4000);
  EXPECT_DOUBLE_EQ(time_with_last_round_from(40ms).mean_us, 22000);
  EXPECT_DOUBLE_EQ(time_with_last_round_from(40ms).p99_us, 60000);
  EXPECT_FALSE(window_for_rounds(1s).round_time(0));
}

/// Runs rounds of 1 ms each for a second, and returns when they began.
std::vector<Clock::duration> round_starts(const std::string& group, std::size_t rank) {
  const TrafficPlan plan{{FlowGroup::parse(group)}};
  const FlowEnd end = flow_ends(plan, plan.flows(0), rank, std::array{1U, 1U, 1U}).front();
  RoundTimer timer = RoundTimer::of_collective(end, end.place.value());
  Window window = window_for_rounds(1s);
  std::vector<Clock::duration> starts;
  for (auto time = 0ms; window.tick(kRoundsStart + time); ++time) {
    timer.end(window);
    if (!timer.is_due(window)) continue;
    timer.begin(window.now());
    starts.emplace_back(time);
  }
  EXPECT_DOUBLE_EQ(window.round_time(0).value().p99_us, 1000);
  EXPECT_TRUE(timer.is_running() || timer.is_due(window));
  return starts;
}

TEST(RoundTimer, RestsAllRanksAlikeAndLeavesTheRestOutOfTheTime) {
  const std::string ring = "collective=allreduce hosts=a,b,c pause=9ms";
  EXPECT_EQ(round_starts(ring, 0), round_starts(ring, 2));
  EXPECT_NEAR(static_cast<double>(round_starts(ring, 0).size()), 96, 15);

  const std::string gather = "collective=gather hosts=a,b,c pause=9ms";
  EXPECT_EQ(round_starts(gather, 0), round_starts(ring, 0));
  EXPECT_EQ(round_starts(gather, 1).size(), 1010);
}

TEST(FlowEnds, KnowTheirPlaceInEachCollective) {
  const TrafficPlan plan{{FlowGroup::parse("from=a to=b"),
                          FlowGroup::parse("collective=gather hosts=c,b,a"),
                          FlowGroup::parse("collective=allgather hosts=b,c,a rails=2 qps=3")}};
  Strings places;
  for (const FlowEnd& end : flow_ends(plan, plan.flows(0), 0, std::array{2U, 2U, 2U})) {
    places.push_back(
        end.label + (end.place ? fmt::format(": {} with {}, timed as {}, {} lanes", end.place->rank,
                                             end.place->peer, end.place->first_end, end.lanes())
                               : ""));
  }
  EXPECT_THAT(places, ElementsAre("a -> b", "a -> c: 2 with 0, timed as 1, 1 lanes",
                                  "c -> a: 2 with 1, timed as 2, 6 lanes",
                                  "a -> b: 2 with 0, timed as 2, 6 lanes"));
}

}  // namespace
}  // namespace ibccsweep
