#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "fabric/subnet.hpp"

// The subnet managers on a fabric, as MADs show them. Their logs are no evidence.
namespace ibccsweep {

/// The values are those of SMInfo.
enum class ManagerState : std::uint8_t { inactive, discovering, standby, master };

struct Manager {
  EndPort port;
  ManagerState state = ManagerState::inactive;
  unsigned priority = 0;

  /// `master on h1 mlx4_0 (0x..., LID 1)`
  [[nodiscard]] std::string text() const;
};

/// Those that answer.
std::vector<Manager> find_managers(const MadPort& port, const Subnet& subnet);

/// Whether the manager on our own port is master and has finished its first sweep, CC settings
/// included. OpenSM answers no administration query before that.
bool is_master_ready(const MadPort& port);

}  // namespace ibccsweep
