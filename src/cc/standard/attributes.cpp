#include "cc/standard/attributes.hpp"

#include <algorithm>

#include "cc/mask.hpp"

namespace ibccsweep::standard {
namespace {

constexpr std::size_t kData = Mad::kData;

constexpr std::size_t level_offset(std::size_t level) { return kData + 4 + (8 * level); }
constexpr std::size_t entry_offset(std::size_t entry) { return kData + 4 + (2 * entry); }

}  // namespace

void encode(Mad& mad, const SwitchSetting& setting, unsigned map) {
  mad.put(kData, 4, map);
  put_mask(mad, kData + 4, setting.victim_mask);
  put_mask(mad, kData + 36, setting.credit_mask);
  mad.put(kData + 68, 1, setting.threshold << 4);
  mad.put(kData + 69, 1, setting.packet_size);
  mad.put(kData + 70, 1, setting.starvation_threshold << 4);
  mad.put(kData + 72, 2, setting.starvation_return_delay);
  mad.put(kData + 74, 2, setting.marking_rate);
}

SwitchSetting decode_switch_setting(const Mad& mad) {
  return {.victim_mask = get_mask(mad, kData + 4),
          .credit_mask = get_mask(mad, kData + 36),
          .threshold = mad.get(kData + 68, 1) >> 4,
          .packet_size = mad.get(kData + 69, 1),
          .starvation_threshold = mad.get(kData + 70, 1) >> 4,
          .starvation_return_delay = mad.get(kData + 72, 2),
          .marking_rate = mad.get(kData + 74, 2)};
}

unsigned decode_switch_map(const Mad& mad) { return mad.get(kData, 4); }

void encode(Mad& mad, const AdapterSetting& setting, unsigned map) {
  mad.put(kData, 2, setting.port_control);
  mad.put(kData + 2, 2, map);
  for (std::size_t level = 0; const LevelSetting& entry : setting.levels) {
    const std::size_t at = level_offset(level++);
    mad.put(at, 2, entry.ccti_timer);
    mad.put(at + 2, 1, entry.ccti_increase);
    mad.put(at + 3, 1, entry.trigger_threshold);
    mad.put(at + 4, 1, entry.ccti_min);
  }
}

AdapterSetting decode_adapter_setting(const Mad& mad) {
  AdapterSetting setting{.port_control = mad.get(kData, 2) & 1U};  // the other bits are reserved
  for (std::size_t level = 0; LevelSetting & entry : setting.levels) {
    const std::size_t at = level_offset(level++);
    entry = {mad.get(at, 2), mad.get(at + 2, 1), mad.get(at + 3, 1), mad.get(at + 4, 1)};
  }
  return setting;
}

unsigned decode_level_map(const Mad& mad) { return mad.get(kData + 2, 2); }

StoredTable StoredTable::from(const CongestionTable& table) {
  const auto limit = static_cast<unsigned>(std::max<std::size_t>(table.entries.size(), 1) - 1);
  StoredTable stored{limit, table.entries};
  stored.entries.resize((limit / kBlockEntries + 1) * kBlockEntries);
  return stored;
}

CongestionTable StoredTable::effective() const {
  CongestionTable table{entries};
  table.entries.resize(limit + 1);
  if (limit == 0 && table.entries.front() == TableEntry{}) table.entries.clear();
  return table;
}

std::span<const TableEntry> StoredTable::block(unsigned index) const {
  return std::span(entries).subspan(index * kBlockEntries, kBlockEntries);
}

void StoredTable::encode(Mad& mad, unsigned index) const {
  mad.put(kData, 2, limit);
  for (std::size_t i = 0; const TableEntry& entry : block(index)) {
    mad.put(entry_offset(i++), 2, entry.encode());
  }
}

void StoredTable::decode(const Mad& mad) {
  const std::size_t first = (mad.modifier() & 0xffU) * kBlockEntries;
  limit = mad.get(kData, 2);
  entries.resize(std::max(entries.size(), first + kBlockEntries));
  for (std::size_t i = 0; i < kBlockEntries; ++i) {
    entries[first + i] = TableEntry::decode(mad.get(entry_offset(i), 2));
  }
}

void encode(Mad& mad, const CongestionInfo& info) {
  mad.put(kData, 2, info.credit_starvation ? 1 : 0);
  mad.put(kData + 2, 1, info.table_blocks);
}

CongestionInfo decode_congestion_info(const Mad& mad) {
  return {(mad.get(kData, 2) & 1U) != 0, mad.get(kData + 2, 1)};
}

}  // namespace ibccsweep::standard
