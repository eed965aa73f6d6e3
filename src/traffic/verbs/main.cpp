#include "traffic/session.hpp"
#include "traffic/tcp_team.hpp"
#include "traffic/verbs/verbs_transport.hpp"
#include "workload/flows/limits.hpp"

int main(int argc, char** argv) {
  using namespace ibccsweep;  // NOLINT(*-using-namespace)
  return traffic_main("verbs", std::span(argv, argc), [](const TrafficOptions& options) {
    check_limits(Traffic::verbs, options.plan.groups);
    // The ports are opened first, so that a host without one fails before it waits for the others.
    VerbsTransport transport(RdmaPort::open_rails(options, TcpTeam::own_rank(options)));
    TcpTeam team(options);
    run_session(options, "verbs", team, transport);
  });
}
