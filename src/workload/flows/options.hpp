#pragma once

#include <optional>
#include <string>
#include <vector>

#include "topology/topology.hpp"
#include "workload/flows/plan.hpp"

namespace ibccsweep {

/// The run's token is passed in this variable, because other users could read a command line.
inline constexpr const char* kTokenVariable = "IBCCSWEEP_TOKEN";

/// Which RDMA port to send from. What is left empty matches any.
struct PortChoice {
  std::string device;
  unsigned port = 0;
  std::optional<unsigned> gid_index;
};

/// The command line that the three traffic programs share.
struct TrafficOptions {
  static constexpr unsigned kDefaultControlPort = 18600;

  TrafficPlan plan;
  /// The window ends when rank 0 reads a line, or the end, of its standard input.
  bool until_input = false;
  bool all_local = false;  ///< whatever the hosts are called, all ranks are on this machine
  std::optional<std::size_t> rank;
  unsigned control_port = kDefaultControlPort;
  PortChoice port;
  /// For each rank, the only ports that it may send from, in the order of its rails.
  std::vector<std::vector<Guid>> guids;

  /// Throws InputError.
  static TrafficOptions parse(Strings arguments);
  /// Returns a command line from which `parse` reads the same options.
  [[nodiscard]] Strings arguments() const;

  /// Where rank `number` can be reached.
  [[nodiscard]] std::string address_of(std::size_t number) const;
};

std::string traffic_usage(std::string_view program);

}  // namespace ibccsweep
