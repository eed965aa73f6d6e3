#pragma once

#include <optional>
#include <string>
#include <vector>

#include "topology/host_index.hpp"
#include "topology/routes.hpp"

namespace ibccsweep::tuning {

/// Who can send on a fabric, as far as its dump tells.
struct HostRoles {
  /// One adapter port, with the ranks that use it.
  struct Host {
    std::string name;  ///< its GUID, if the dump does not name it or it is not its host's first
    PortRef port;
    Gbps rate;
  };

  /// What the user has said of the hosts. Each list replaces a guess by their names.
  struct Given {
    GivenPorts ports;
    std::optional<Strings> hosts;
    std::optional<Strings> storage;
    bool is_first_rail_only = false;  ///< Real test traffic cannot cross between rails.
  };

  /// Throws InputError for a given host that is not there.
  HostRoles(const Topology& topology, const Given& given);

  std::vector<std::vector<Host>> leaves;  ///< the hosts that compute, by their switch
  std::vector<Host> storage;
  std::vector<PortRef> storage_ports;  ///< with all rails
  bool has_unused_rails = false;
  Gbps link;  ///< the commonest rate of those hosts' links
  Strings assumptions;

  [[nodiscard]] std::size_t host_count() const;
};

}  // namespace ibccsweep::tuning
