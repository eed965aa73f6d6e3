#include "traffic/partitions.hpp"

#include "tests/helpers.hpp"
#include "tests/property.hpp"
#include "traffic/transport.hpp"

namespace ibccsweep {
namespace {

TEST(Partitions, PassOverALimitedMembershipOfTheDefault) {
  const PartitionTable table{{0x7fff, 0, 0x8000, 0x8005, 0x8006}};
  EXPECT_EQ(choose_partition(table, table), (SharedPartition{3, 3}));
}

TEST(Partitions, AreMatchedByKeyAndNotByIndex) {
  EXPECT_EQ(choose_partition({{0x7fff, 0x8001, 0x8002}}, {{0x8002, 0x7fff, 0x8003}}),
            (SharedPartition{2, 0}));
}

TEST(Partitions, TakeOneFullMemberOnlyWhereThereAreNotTwo) {
  EXPECT_EQ(choose_partition({{0xffff, 0x8001}}, {{0x7fff, 0x8001}}), (SharedPartition{1, 1}));
  EXPECT_EQ(choose_partition({{0x7fff, 0x8001}}, {{0x8002, 0xffff}}), (SharedPartition{0, 1}));
}

TEST(Partitions, ThatAllowNoTrafficAreNamedInTheError) {
  FlowEnd end{.label = "h1 -> h2"};
  EXPECT_THAT([&] { end.join_partition({{0, 0}}, {{0x7fff, 0x8001, 0}}); },
              testing::ThrowsMessage<Error>(testing::AllOf(
                  HasSubstr("h1 -> h2"),
                  HasSubstr("sender's P_Keys are 0x7fff 0x8001, and the receiver's are none"))));
}

TEST(Partitions, AreAgreedByBothEndsWheneverTheyCanTalk) {
  const auto can_talk = [](unsigned one, unsigned other) {
    return (one & 0x7fff) != 0 && (one & 0x7fff) == (other & 0x7fff) && (one | other) >= 0x8000;
  };
  for_all(500, [&] {
    PartitionTable from;
    PartitionTable to;
    for (PartitionTable* table : {&from, &to}) {
      table->keys.resize(pick(0, 5));
      for (auto& key : table->keys) key = static_cast<std::uint16_t>(pick(0, 3) | pick(0, 1) << 15);
    }
    bool possible = false;
    for (const unsigned one : from.keys) {
      for (const unsigned other : to.keys) possible = possible || can_talk(one, other);
    }
    RC_ASSERT(choose_partition(from, to).has_value() == possible);
    if (!possible) return;

    // Each end knows the other's table only as text.
    FlowEnd sender{.sends = true};
    FlowEnd receiver;
    sender.join_partition(from, PartitionTable::parse(to.text()));
    receiver.join_partition(to, PartitionTable::parse(from.text()));
    RC_ASSERT(can_talk(from.keys.at(sender.partition_indices.at(0)),
                       to.keys.at(receiver.partition_indices.at(0))));
  });
}

}  // namespace
}  // namespace ibccsweep
