#include <cstdlib>

#include "traffic/library_settings.hpp"
#include "traffic/mpi/calls.h"
#include "traffic/mpi/mpi_team.hpp"
#include "traffic/mpi/mpi_transport.hpp"
#include "traffic/session.hpp"
#include "workload/flows/limits.hpp"

namespace ibccsweep {
namespace {

void send_over_mpi(const TrafficOptions& options) {
  check_limits(Traffic::mpi, options.plan.groups);
  for (const auto& [name, value] : library_variables(options.plan.groups)) {
    ::setenv(name.c_str(), value.c_str(), 1);  // NOLINT(concurrency-mt-unsafe): before any thread
  }
  world_start();
  MpiTeam team;
  if (const std::size_t hosts = options.plan.hosts().size(); team.size() != hosts) {
    throw InputError(
        "the flows name {}, but MPI has {}; start one rank on each host, and with srun pass the "
        "--mpi option that your MPI library needs",
        counted(hosts, "host"), counted(team.size(), "rank"));
  }
  MpiTransport transport(options.plan);
  run_session(options, "mpi", team, transport);
  world_finish();
}

}  // namespace
}  // namespace ibccsweep

int main(int argc, char** argv) {
  const int status =
      ibccsweep::traffic_main("mpi", std::span(argv, argc), ibccsweep::send_over_mpi);
  if (status != 0) world_abort(status);
  return status;
}
