#pragma once

#include <map>
#include <optional>
#include <vector>

#include "fabric/snapshot.hpp"
#include "run/roster.hpp"

namespace ibccsweep {

/// Compares the ports with what a trial wants of them, and remembers what each last held.
class ReadBack {
 public:
  struct Result {
    std::vector<EndPort> pending;  ///< the ports that have mismatches
    std::vector<Mismatch> mismatches;
    std::vector<Mismatch> excused;  ///< of bystanders that do not answer
    bool refused = false;           ///< waiting will not help
  };

  ReadBack(const MadPort& port, const Roster& roster, const FabricSnapshot& snapshot);

  /// Nothing stands for each port's own state in the snapshot.
  void want(const std::optional<Settings>& settings);

  Result read(std::span<const EndPort> ports, Identity identity = Identity::ask);
  /// Sends the attributes that differ from what each port last held. The next `read` reports those
  /// that a port has refused.
  void write(std::span<const EndPort> ports);
  [[nodiscard]] const Refusals& refusals() const { return refusals_; }
  /// Whether any of `ports` last held something else than is wanted now.
  [[nodiscard]] bool must_change(std::span<const EndPort> ports) const;
  /// CC off for a port that has never answered.
  [[nodiscard]] Settings last_seen(Guid guid) const;
  /// Whether it is a bystander, and has lost its settings as it would in a reboot.
  [[nodiscard]] bool has_rebooted(const EndPort& port) const;

  /// The longest that a sender can stay throttled under the wanted settings.
  [[nodiscard]] Seconds longest_decay() const;

 private:
  [[nodiscard]] const PortState& wanted(Guid guid) const;

  const MadPort& port_;
  const Roster& roster_;
  const FabricSnapshot& snapshot_;
  std::optional<PortState> wanted_;
  std::map<Guid, PortState> known_;
  Refusals refusals_;
};

}  // namespace ibccsweep
