#pragma once

#include <span>

#include "cc/standard/settings.hpp"
#include "formats/mad.hpp"

// The data of the CC attributes (class 0x21), in both directions.
namespace ibccsweep::standard {

void encode(Mad& mad, const SwitchSetting& setting, unsigned map);
SwitchSetting decode_switch_setting(const Mad& mad);
unsigned decode_switch_map(const Mad& mad);

void encode(Mad& mad, const AdapterSetting& setting, unsigned map);
AdapterSetting decode_adapter_setting(const Mad& mad);
unsigned decode_level_map(const Mad& mad);

/// An adapter's table as it stores it: whole blocks, of which the entries up to `limit` count.
struct StoredTable {
  static constexpr std::size_t kBlockEntries = 64;

  unsigned limit = 0;
  std::vector<TableEntry> entries;

  /// As OpenSM sends it: padded with zeros, and at least one block.
  static StoredTable from(const CongestionTable& table);
  /// The entries that count. A single zero entry is no table.
  [[nodiscard]] CongestionTable effective() const;

  [[nodiscard]] unsigned blocks() const {
    return static_cast<unsigned>(entries.size() / kBlockEntries);
  }
  [[nodiscard]] std::span<const TableEntry> block(unsigned index) const;

  void encode(Mad& mad, unsigned index) const;
  /// Takes the limit, and the block that the MAD's modifier names.
  void decode(const Mad& mad);

  bool operator==(const StoredTable&) const = default;
};

/// What a port says that it can do.
struct CongestionInfo {
  bool credit_starvation = true;  ///< only a switch can have it
  unsigned table_blocks = CongestionTable::kMaxEntries / StoredTable::kBlockEntries;
};

void encode(Mad& mad, const CongestionInfo& info);
CongestionInfo decode_congestion_info(const Mad& mad);

}  // namespace ibccsweep::standard
