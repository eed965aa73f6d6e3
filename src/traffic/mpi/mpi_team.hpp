#pragma once

#include "traffic/team.hpp"

namespace ibccsweep {

/// The ranks of MPI_COMM_WORLD, on a communicator of their own. Call world_start first.
class MpiTeam : public Team {
 public:
  MpiTeam();

  void send(std::size_t to, std::string_view message) override;
  std::string receive(std::size_t from) override;
  bool leader_has_spoken() override;
};

}  // namespace ibccsweep
