#pragma once

#include <mpi.h>

#include "traffic/team.hpp"

namespace ibccsweep {

/// The ranks of MPI_COMM_WORLD, on a communicator of their own. MPI must be initialised.
class MpiTeam : public Team {
 public:
  MpiTeam();

  void send(std::size_t to, std::string_view message) override;
  std::string receive(std::size_t from) override;
  bool leader_has_spoken() override;

 private:
  MPI_Comm control_ = MPI_COMM_NULL;
};

}  // namespace ibccsweep
