#include "traffic/mpi/mpi_team.hpp"

namespace ibccsweep {
namespace {

std::size_t ask_world(int (*question)(MPI_Comm, int*)) {
  int answer = 0;
  question(MPI_COMM_WORLD, &answer);
  return answer;
}

}  // namespace

MpiTeam::MpiTeam() : Team(ask_world(MPI_Comm_rank), ask_world(MPI_Comm_size)) {
  MPI_Comm_dup(MPI_COMM_WORLD, &control_);
}

void MpiTeam::send(std::size_t to, std::string_view message) {
  MPI_Send(message.data(), static_cast<int>(message.size()), MPI_CHAR, static_cast<int>(to), 0,
           control_);
}

std::string MpiTeam::receive(std::size_t from) {
  MPI_Status status;
  MPI_Probe(static_cast<int>(from), 0, control_, &status);
  int length = 0;
  MPI_Get_count(&status, MPI_CHAR, &length);
  std::string message(length, '\0');
  MPI_Recv(message.data(), length, MPI_CHAR, static_cast<int>(from), 0, control_,
           MPI_STATUS_IGNORE);
  return message;
}

bool MpiTeam::leader_has_spoken() {
  int waiting = 0;
  MPI_Iprobe(0, 0, control_, &waiting, MPI_STATUS_IGNORE);
  return waiting != 0;
}

}  // namespace ibccsweep
