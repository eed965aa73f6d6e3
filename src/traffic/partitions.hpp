#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace ibccsweep {

/// The P_Keys of a port, by index. The top bit of a P_Key means full membership, and the others
/// name the partition. An entry that names partition 0 is empty.
struct PartitionTable {
  std::vector<std::uint16_t> keys;

  /// `0x7fff 0x0000 0x8001`, without the empty entries at the end; `none` if all are empty.
  [[nodiscard]] std::string text() const;
  static PartitionTable parse(std::string_view text);
};

/// The index of one partition in the tables of a flow's two ends.
struct SharedPartition {
  std::uint16_t sender_index = 0;
  std::uint16_t receiver_index = 0;

  bool operator==(const SharedPartition&) const = default;
};

/// Chooses the sender's first partition of which both ends are full members. Between ports with
/// equal tables, that is UCX's choice. Failing that, it chooses the first of which one end is a
/// full member and the other a limited one. Two limited members cannot talk, so there may be no
/// choice.
std::optional<SharedPartition> choose_partition(const PartitionTable& sender,
                                                const PartitionTable& receiver);

}  // namespace ibccsweep
