#pragma once

#include <map>
#include <string>
#include <vector>

#include "support/text.hpp"
#include "topology/topology.hpp"

namespace ibccsweep {

/// The site gives these port GUIDs for hosts whose node descriptions do not name them.
using GivenPorts = std::map<std::string, Guid>;

/// Finds a host's adapter ports by the first word of their node descriptions, with or without a
/// domain and in any letter case. A port's GUID serves as a name too.
class HostIndex {
 public:
  HostIndex(const Topology& topology, GivenPorts given);

  /// Returns the host's ports, sorted by description so that its first adapter comes first.
  [[nodiscard]] std::vector<PortRef> find(const std::string& host) const;
  /// Returns the host's first port. Throws InputError if it has none.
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

/// Whether the name is one that sites give to storage servers, such as oss01.
bool is_named_like_storage(std::string_view host);

/// Returns the name without its domain, in lower case.
std::string short_host_name(std::string_view host);

}  // namespace ibccsweep
