#pragma once

#include <map>
#include <string>
#include <vector>

#include "support/text.hpp"
#include "topology/topology.hpp"

namespace ibccsweep {

/// Port GUIDs for the hosts whose node descriptions do not tell.
using GivenPorts = std::map<std::string, Guid>;

/// Finds a host's adapter ports by the first word of their node descriptions, with or without a
/// domain and in any letter case. A port's GUID serves as a name too.
class HostIndex {
 public:
  HostIndex(const Topology& topology, GivenPorts given);

  /// In the order of their descriptions, so the first is the host's first adapter.
  [[nodiscard]] std::vector<PortRef> find(const std::string& host) const;
  /// The first. Throws InputError if there is none.
  [[nodiscard]] PortRef at(const std::string& host) const;

  /// A name for each cabled adapter but the aggregation nodes: its host's, or its port's GUID where
  /// that name is taken or missing.
  [[nodiscard]] Strings all() const;

 private:
  const Topology& topology_;
  GivenPorts given_;
  std::map<Guid, PortRef> by_guid_;
  std::multimap<std::string, PortRef> by_short_name_;
};

/// Without its domain, in lower case.
std::string short_host_name(std::string_view host);

}  // namespace ibccsweep
