#pragma once

#include <map>
#include <optional>
#include <vector>

#include "fabric/mad/snapshot.hpp"
#include "sweep/checks/port_roles.hpp"

namespace ibccsweep {

/// Compares the ports with what a trial wants of them, and remembers what each last held.
class ReadBack {
 public:
  struct Result {
    std::vector<EndPort> pending;  ///< the ports that have mismatches
    std::vector<Mismatch> mismatches;
    std::vector<Mismatch> excused;  ///< of bystanders that do not answer
    bool refused = false;           ///< A port has refused, so waiting will not help.
  };

  /// With no `protocol`, there must be no ports to read.
  ReadBack(const MadPort& port, const PortProtocol* protocol, const PortRoles& roles,
           const FabricSnapshot& snapshot);

  /// With no `state`, each port is to hold its own from the snapshot.
  void want(std::optional<ExpectedState> state);

  Result read(std::span<const EndPort> ports, Identity identity = Identity::ask);
  /// Sends the attributes that differ from what each port last held. The next `read` reports those
  /// that a port has refused.
  void write(std::span<const EndPort> ports);
  [[nodiscard]] const Refusals& refusals() const { return refusals_; }
  /// Whether any of `ports` last held something else than is wanted now.
  [[nodiscard]] bool must_change(std::span<const EndPort> ports) const;
  /// What `want` was given; empty if nothing.
  [[nodiscard]] const PortState& wanted_of_all(bool is_switch) const;
  /// Empty for a port that has not answered.
  [[nodiscard]] const PortState& last_seen(Guid guid) const;

  /// Whether it is a bystander, and has lost its settings as it would in a reboot.
  [[nodiscard]] bool has_rebooted(const EndPort& port) const;

  /// The longest that a sender can stay throttled under the wanted settings.
  [[nodiscard]] Seconds longest_decay() const;

 private:
  [[nodiscard]] const PortState& wanted(const EndPort& port) const;
  [[nodiscard]] CcPorts cc() const { return {port_, *protocol_}; }

  const MadPort& port_;
  const PortProtocol* protocol_;
  const PortRoles& roles_;
  const FabricSnapshot& snapshot_;
  std::optional<ExpectedState> wanted_;
  std::map<Guid, PortState> known_;
  Refusals refusals_;
};

}  // namespace ibccsweep
