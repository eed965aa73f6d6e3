#include "traffic/partitions.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "support/number.hpp"
#include "support/text.hpp"

namespace ibccsweep {
namespace {

unsigned partition_of(std::uint16_t key) { return key & 0x7fffU; }
bool is_full_member(std::uint16_t key) { return (key & 0x8000U) != 0; }

}  // namespace

std::string PartitionTable::text() const {
  auto end = keys.end();
  while (end != keys.begin() && partition_of(*(end - 1)) == 0) --end;
  return end == keys.begin() ? "none" : fmt::format("{:#06x}", fmt::join(keys.begin(), end, " "));
}

PartitionTable PartitionTable::parse(std::string_view text) {
  PartitionTable table;
  for (const auto word : words(text)) {
    table.keys.push_back(static_cast<std::uint16_t>(to_unsigned(word, 16).value_or(0)));
  }
  return table;
}

std::optional<SharedPartition> choose_partition(const PartitionTable& sender,
                                                const PartitionTable& receiver) {
  std::optional<SharedPartition> with_one_full_member;
  for (std::size_t from = 0; from < sender.keys.size(); ++from) {
    const std::uint16_t key = sender.keys[from];
    for (std::size_t to = 0; partition_of(key) != 0 && to < receiver.keys.size(); ++to) {
      const std::uint16_t other = receiver.keys[to];
      if (partition_of(key) != partition_of(other)) continue;
      const SharedPartition shared{static_cast<std::uint16_t>(from),
                                   static_cast<std::uint16_t>(to)};
      if (is_full_member(key) && is_full_member(other)) return shared;
      if (!with_one_full_member && is_full_member(key) != is_full_member(other)) {
        with_one_full_member = shared;
      }
    }
  }
  return with_one_full_member;
}

}  // namespace ibccsweep
