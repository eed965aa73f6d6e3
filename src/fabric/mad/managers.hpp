#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "fabric/mad/subnet.hpp"

// These functions find subnet managers and their state by MADs, and never rely on their logs.
namespace ibccsweep {

/// The values are those of SMInfo, and one for a port that claims a manager that does not answer.
enum class ManagerState : std::uint8_t { inactive, discovering, standby, master, silent };

struct Manager {
  EndPort port;
  ManagerState state = ManagerState::inactive;
  unsigned priority = 0;
  unsigned activity = 0;  ///< a count that rises for as long as the process lives

  /// `master on h1 mlx4_0 (0x..., LID 1)`
  [[nodiscard]] std::string text() const;
};

std::vector<Manager> find_managers(const MadPort& port, const Subnet& subnet);

/// The master, if it is on any port but ours.
std::optional<Manager> foreign_master(const MadPort& port, const std::vector<Manager>& managers);

/// Throws an Error that names the master, if foreign_master has found one.
void refuse_foreign_master(const std::optional<Manager>& master);

/// What the manager on our own port is doing.
struct OwnManager {
  std::optional<Manager> self;  ///< nothing if none answers
  /// Whether the subnet's master has finished its first sweep, CC settings included.
  bool subnet_ready = false;

  [[nodiscard]] bool is(ManagerState state) const { return self && self->state == state; }
  [[nodiscard]] bool is_ready_master() const { return is(ManagerState::master) && subnet_ready; }
};

OwnManager ask_own_manager(const MadPort& port, bool ask_if_ready = true);

/// Waits until our manager is master and has swept, or has settled as standby under a master that
/// outranks it, which is then returned. `check` is called all along, and may throw.
/// Throws Error at the deadline.
std::optional<Manager> await_sweep(const MadPort& port, Deadline deadline,
                                   const std::function<void()>& check);

}  // namespace ibccsweep
