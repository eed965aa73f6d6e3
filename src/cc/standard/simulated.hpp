#pragma once

#include <span>

#include "cc/standard/settings.hpp"
#include "model/congestion_control.hpp"

namespace ibccsweep::standard {

/// A sender's index into the congestion control table. Notices raise it, and a timer lowers it.
struct TableIndex {
  std::uint16_t index = 0;
  std::uint16_t floor = 0;
  std::uint16_t increase = 0;
  model::Time period = 0;  ///< of the timer
  model::Time next_tick = model::kNever;
  std::span<const TableEntry> table;
  double regained = 0;  ///< as in CongestionControl::Throttling

  /// Applies the timer's ticks up to `now`, so that the timer needs no events of its own.
  void decay(model::Time now);
  void take_notice(model::Time now);
};

/// What a device holds: a switch by its port 0, and an adapter by its port.
using SettingsOf = std::function<const Settings&(PortRef)>;

/// The standard CC in the packet model. The settings must outlive it.
std::unique_ptr<model::CongestionControl> simulated_control(SettingsOf settings_of);

}  // namespace ibccsweep::standard
