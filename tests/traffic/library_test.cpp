#include <cstring>

#include "tests/helpers.hpp"
#include "tests/property.hpp"
#include "traffic/collective_data.hpp"
#include "traffic/library_settings.hpp"

namespace ibccsweep {
namespace {

/// Gives rank `to` what the MPI standard says that the collective delivers to it.
void deliver_as_mpi(Collective collective, std::vector<CollectiveData>& ranks, std::size_t to) {
  const std::size_t block = ranks[to].block_bytes();
  const std::span<std::byte> received = ranks[to].received();
  ranks[to].go_ahead() = ranks[0].go_ahead();
  if (collective == Collective::allreduce) {
    std::vector<std::uint32_t> sums(block / 4);
    std::vector<std::uint32_t> words(block / 4);
    for (const CollectiveData& rank : ranks) {
      std::memcpy(words.data(), rank.sent().data(), block);
      std::ranges::transform(sums, words, sums.begin(), std::plus());
    }
    std::memcpy(received.data(), sums.data(), block);
  } else if (collective != Collective::gather || to == 0) {
    for (std::size_t from = 0; from < ranks.size(); ++from) {
      const std::size_t offset = collective == Collective::alltoall ? to * block : 0;
      std::ranges::copy(ranks[from].sent().subspan(offset, block), &received[from * block]);
    }
  }
}

TEST(CollectiveData, TellsAllRanksOfTheLastRoundAndShowsAnyWrongByte) {
  for_all(300, [] {
    const CollectiveRound round{static_cast<Collective>(pick(0, 3)), pick(2, 9)};
    const unsigned size = 1 + pick(200);
    std::vector<CollectiveData> ranks;
    for (std::size_t rank = 0; rank < round.ranks; ++rank) {
      ranks.emplace_back(round, rank, size, "job");
    }
    for (const bool is_last : {false, true}) {
      if (is_last) ranks[0].announce_last_round();
      for (std::size_t rank = 0; rank < round.ranks; ++rank) {
        deliver_as_mpi(round.collective, ranks, rank);
        RC_ASSERT(ranks[rank].was_last_round() == is_last);
      }
    }
    CollectiveData spoiled = ranks[0];
    const auto bytes = spoiled.received();
    bytes[pick(static_cast<unsigned>(bytes.size() - 1))] ^= static_cast<std::byte>(pick(1, 255));
    RC_ASSERT_THROWS_AS(spoiled.verify(), Error);
    for (CollectiveData& rank : ranks) rank.verify();
  });
}

TEST(CollectiveData, StopsAtOnceIfTheAnnouncementIsGarbled) {
  const CollectiveData data({Collective::allreduce, 3}, 1, 64, "job");
  EXPECT_THAT([&] { (void)data.was_last_round(); },
              testing::ThrowsMessage<Error>(HasSubstr("job: the data check failed")));
}

TEST(CollectivePayload, IsThatOfTheRingOfWhichATreeSendsOnlyAShare) {
  EXPECT_EQ(payload_per_round({Collective::allreduce, 4}, 1000, 3, 0), 1500);
  EXPECT_EQ(payload_per_round({Collective::allgather, 4}, 1000, 1, 2), 750);
  EXPECT_EQ(payload_per_round({Collective::alltoall, 4}, 1000, 3, 1), 250);
  EXPECT_EQ(payload_per_round({Collective::gather, 4}, 1000, 2, 0), 1000);
  EXPECT_DOUBLE_EQ(least_share_sent({Collective::allreduce, 4}, 1000), 2.0 / 3);
  EXPECT_DOUBLE_EQ(least_share_sent({Collective::allreduce, 2}, 1000), 1);
  EXPECT_DOUBLE_EQ(least_share_sent({Collective::allgather, 4}, 1000), 1.0 / 3);
  EXPECT_DOUBLE_EQ(least_share_sent({Collective::alltoall, 4}, 1000), 1);
  EXPECT_DOUBLE_EQ(least_share_sent({Collective::gather, 4}, 1000), 1);
}

TEST(LibrarySettings, AreTheHighestThatAnyGroupAsksFor) {
  using testing::Pair;
  std::vector groups{FlowGroup::parse("name=job collective=allreduce hosts=a,b")};
  EXPECT_THAT(library_variables(groups), IsEmpty());
  groups[0].shape.rails = 2;
  groups[0].shape.queue_pairs = 3;
  EXPECT_THAT(library_variables(groups),
              ElementsAre(Pair("UCX_IB_NUM_PATHS", "3"), Pair("UCX_MAX_RNDV_RAILS", "6")));
  EXPECT_THAT(library_warnings(groups), IsEmpty());

  groups.push_back(FlowGroup::parse("name=io from=c to=d rails=all"));
  EXPECT_EQ(library_variables(groups).at("UCX_MAX_RNDV_RAILS"), "8");
  EXPECT_THAT(library_warnings(groups),
              ElementsAre(HasSubstr("`rails`, so the workload's highest also holds for job"),
                          HasSubstr("`qps`, so the workload's highest also holds for io")));
}

TEST(LibrarySettings, ACollectiveBlocksOnlyIfItsHostsDoNothingElse) {
  const auto beside = [](std::string_view other) {
    return may_block({{FlowGroup::parse("collective=gather hosts=a,b"), FlowGroup::parse(other)}},
                     0);
  };
  EXPECT_TRUE(beside("from=c to=d"));
  EXPECT_FALSE(beside("from=c to=a"));
  EXPECT_FALSE(beside("collective=alltoall hosts=b,c"));
  EXPECT_FALSE(may_block({{FlowGroup::parse("collective=gather hosts=a,b probe=true")}}, 0));
}

}  // namespace
}  // namespace ibccsweep
