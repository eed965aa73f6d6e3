#include "traffic/perftest/perftest_transport.hpp"
#include "traffic/session.hpp"
#include "traffic/tcp_team.hpp"
#include "traffic/verbs/rdma_port.hpp"
#include "workload/flows/limits.hpp"

namespace ibccsweep {
namespace {

PerftestTransport on_own_port(const TrafficOptions& options) {
  const std::vector<RdmaPort> ports = RdmaPort::open_rails(options, TcpTeam::own_rank(options));
  const RdmaPort& port = ports.front();
  Strings arguments{"-d", port.device, "-i", std::to_string(port.number)};
  if (port.gid_index) arguments.insert(arguments.end(), {"-x", std::to_string(*port.gid_index)});
  return {options, arguments, port.text(), port.partitions};
}

}  // namespace
}  // namespace ibccsweep

int main(int argc, char** argv) {
  using namespace ibccsweep;  // NOLINT(*-using-namespace)
  return traffic_main("perftest", std::span(argv, argc), [](const TrafficOptions& options) {
    check_limits(Traffic::perftest, options.plan.groups);
    PerftestTransport transport = on_own_port(options);
    TcpTeam team(options);
    run_session(options, "perftest", team, transport);
  });
}
