#pragma once

#include <optional>
#include <string>
#include <vector>

#include "topology/host_index.hpp"
#include "topology/routes.hpp"

namespace ibccsweep::tuning {

/// Who can send on a fabric, as far as its dump tells.
struct HostRoles {
  struct Host {
    std::string name;  ///< its port's GUID, if the dump does not name it
    PortRef port;      ///< of its first adapter
    std::size_t rails = 1;
    Gbps rate;  ///< of that port
  };

  /// `named` replaces the guess at which hosts compute. Throws InputError for one that is not
  /// there.
  HostRoles(const Topology& topology, const GivenPorts& ports, const std::optional<Strings>& named);

  std::vector<std::vector<Host>>
      leaves;  ///< the hosts that compute, by the switch of their first adapter
  std::vector<Host> storage;
  Gbps link;  ///< the commonest rate of those hosts' links
  Strings assumptions;

  [[nodiscard]] std::size_t host_count() const;
};

}  // namespace ibccsweep::tuning
