#include "sweep/checks/crossing.hpp"

namespace ibccsweep {

PortBytes port_bytes(const PortRoles& roles, const FabricCounters& changes) {
  return [&roles, &changes](const std::string& host) -> Count {
    Count sum;
    for (const Guid guid : roles.ports_of(host)) {
      const auto port = changes.lower_bound({guid, 0});
      if (port == changes.end() || port->first.first != guid || !port->second.xmit_bytes) {
        return std::nullopt;
      }
      sum = sum.value_or(0) + *port->second.xmit_bytes;
    }
    return sum;
  };
}

Crossing check_crossing(const BytesByHost& reported, const PortBytes& counted) {
  // The ports may count a little less than was reported, because senders count messages that still
  // lie in a buffer, and rates are rounded.
  constexpr double kLeastShare = 0.9;
  constexpr std::size_t kMostHosts = 3;
  Strings short_hosts;
  Strings unknown_hosts;
  for (const auto& [host, bytes] : reported) {
    if (bytes == 0) continue;
    const Count seen = counted(host);
    if (!seen) {
      unknown_hosts.push_back(host);
    } else if (static_cast<double>(*seen) < kLeastShare * bytes) {
      short_hosts.push_back(fmt::format("{} reports {} bytes, and its ports sent {}", host,
                                        grouped(static_cast<std::uint64_t>(std::min(bytes, 1e19))),
                                        grouped(*seen)));
    }
  }

  Crossing crossing;
  if (!short_hosts.empty()) {
    crossing.failure = fmt::format(
        "the traffic did not cross this fabric: {}. It must have used TCP, shared memory or "
        "another adapter; for Open MPI, set OMPI_MCA_pml=ucx and UCX_NET_DEVICES under "
        "launcher.env",
        join_some(short_hosts, kMostHosts, "; "));
  }
  if (!unknown_hosts.empty()) {
    crossing.doubt = fmt::format(
        "cannot tell whether the traffic of {} crossed this fabric: PortXmitData is stuck, was "
        "reset or could not be read",
        join_some(unknown_hosts, kMostHosts));
  }
  return crossing;
}

bool sent_next_to_nothing(const Strings& hosts, const PortBytes& counted) {
  constexpr std::uint64_t kManagementBytes = 32768;
  const auto quiet = std::ranges::count_if(hosts, [&](const std::string& host) {
    return counted(host).value_or(kManagementBytes) < kManagementBytes;
  });
  return hosts.size() > 1 && quiet == std::ssize(hosts);
}

}  // namespace ibccsweep
