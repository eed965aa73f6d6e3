#include "traffic/mpi/mpi_team.hpp"

#include "traffic/mpi/calls.h"

namespace ibccsweep {

MpiTeam::MpiTeam() : Team(world_rank(), world_size()) {}

void MpiTeam::send(std::size_t to, std::string_view message) {
  control_send(static_cast<int>(to), message.data(), static_cast<int>(message.size()));
}

std::string MpiTeam::receive(std::size_t from) {
  const int length = control_next_length(static_cast<int>(from));
  std::string message(length, '\0');
  control_receive(static_cast<int>(from), message.data(), length);
  return message;
}

bool MpiTeam::leader_has_spoken() { return control_has_message(0) != 0; }

}  // namespace ibccsweep
