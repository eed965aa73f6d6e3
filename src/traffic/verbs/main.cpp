#include "traffic/session.hpp"
#include "traffic/tcp_team.hpp"
#include "traffic/verbs/verbs_transport.hpp"

int main(int argc, char** argv) {
  using namespace ibccsweep;  // NOLINT(*-using-namespace)
  return traffic_main("verbs", std::span(argv, argc), [](const TrafficOptions& options) {
    // The port first: a host without one should say so at once, and not after the team has met.
    VerbsTransport transport(RdmaPort::open(options, TcpTeam::own_rank(options)));
    TcpTeam team(options);
    run_session(options, "verbs", team, transport);
  });
}
