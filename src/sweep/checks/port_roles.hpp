#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "campaign/campaign.hpp"
#include "fabric/mad/subnet.hpp"

namespace ibccsweep {

/// The ports of a subnet, and what each of them is to a campaign.
class PortRoles {
 public:
  /// `subnet` is the fabric as the run finds it.
  PortRoles(const Campaign& campaign, Subnet subnet);

  [[nodiscard]] const Subnet& subnet() const { return subnet_; }
  /// Replaces the subnet with a newer view of it. Returns the switches, cables between switches,
  /// and adapters other than bystanders that have gone since the last view.
  Strings update(Subnet subnet);

  /// The ports that must hold the settings: all that are not exempt. None if the mechanism cannot
  /// be read back.
  [[nodiscard]] std::vector<EndPort> cc_ports() const;
  /// Whether the site lists the port as exempt, or it belongs to a router or an aggregation node.
  [[nodiscard]] bool is_exempt(const EndPort& port) const;
  /// Whether the port is an adapter that takes no part in the test. If the campaign names no hosts,
  /// every adapter that was there at the start takes part.
  [[nodiscard]] bool is_bystander(const EndPort& port) const;

  /// The adapter ports that a host of the campaign had at the start, its first adapter's first.
  [[nodiscard]] std::vector<Guid> ports_of(const std::string& host) const {
    return find_in(host_ports_, host).value_or(std::vector<Guid>());
  }
  /// Hosts that the campaign names, and that had no port at the start.
  [[nodiscard]] const Strings& dead_hosts() const { return dead_hosts_; }
  /// The switches and named hosts that were there at the start, and are not now.
  [[nodiscard]] Strings missing() const;
  /// Returns all that `update` would report as gone since the start. Trials can go on unless it is
  /// also `missing`, but they then run on a different fabric than the first trials did.
  [[nodiscard]] Strings lost_since_start() const { return losses(start_, subnet_); }

 private:
  void find_hosts(const Campaign& campaign);
  [[nodiscard]] Strings losses(const Subnet& before, const Subnet& now) const;

  const Strings& exempt_;
  bool can_read_back_;
  Subnet start_;
  Subnet subnet_;
  std::map<std::string, std::vector<Guid>> host_ports_;
  std::set<Guid> participants_;
  std::map<Guid, std::string> essential_;
  Strings dead_hosts_;
};

}  // namespace ibccsweep
