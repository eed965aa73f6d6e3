#pragma once

#include <array>

#include "cc/table.hpp"
#include "cc/units.hpp"

namespace ibccsweep::standard {

/// The bits of a switch's control map: which fields a Set changes.
namespace switch_field {
inline constexpr unsigned kVictimMask = 1;
inline constexpr unsigned kCreditMask = 2;
inline constexpr unsigned kThreshold = 4;  ///< and the packet size
inline constexpr unsigned kStarvation = 8;
inline constexpr unsigned kMarkingRate = 16;
inline constexpr unsigned kAll = 31;
}  // namespace switch_field

struct SwitchSetting {
  PortMask victim_mask;
  PortMask credit_mask;
  unsigned threshold = 0;
  unsigned packet_size = 0;
  unsigned starvation_threshold = 0;
  unsigned starvation_return_delay = 0;  ///< an encoded TableEntry
  unsigned marking_rate = 0;

  /// Takes the fields that `map` selects, as a switch does on a Set.
  void update(const SwitchSetting& from, unsigned map);

  [[nodiscard]] bool uses_credit_starvation() const {
    return credit_mask.any() || starvation_threshold != 0 || starvation_return_delay != 0;
  }
  /// The smallest map with which `update` would make this equal to `other`.
  [[nodiscard]] unsigned fields_unlike(const SwitchSetting& other) const;
  /// Without the bits of the masks that stand for port 0, or for ports above `last`.
  [[nodiscard]] SwitchSetting for_ports_up_to(unsigned last) const;

  bool operator==(const SwitchSetting&) const = default;
};

/// How an adapter reacts on one service level (SL).
struct LevelSetting {
  unsigned ccti_timer = 0;
  unsigned ccti_increase = 0;
  unsigned trigger_threshold = 0;
  unsigned ccti_min = 0;

  bool operator==(const LevelSetting&) const = default;
};

struct AdapterSetting {
  unsigned port_control = 0;  ///< bit 0: an index per SL instead of per queue pair
  std::array<LevelSetting, kServiceLevels> levels;

  /// Takes the port control and the SLs that `map` selects, as an adapter does on a Set.
  void update(const AdapterSetting& from, unsigned map);

  bool operator==(const AdapterSetting&) const = default;
};

/// Everything that a subnet manager sends about CC. The default value is CC really off.
struct Settings {
  SwitchSetting switches;
  AdapterSetting adapters;
  CongestionTable table;
  unsigned switch_map = switch_field::kAll;
  unsigned level_map = kAllLevels;

  /// The same intent with both maps full and zero in whatever they left out, so that no earlier
  /// setting survives on the fabric.
  [[nodiscard]] Settings complete() const;

  bool operator==(const Settings&) const = default;
};

inline bool has_level(unsigned map, unsigned level) { return (map >> level & 1U) != 0; }

}  // namespace ibccsweep::standard
