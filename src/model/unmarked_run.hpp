#pragma once

#include <memory>
#include <mutex>

#include "model/outcome.hpp"

namespace ibccsweep::model {

struct Network;

/// Remembers a run of some flows in which CC never acted. Any other settings under which no port's
/// queue would have reached its threshold give the very same run, so it need not be simulated
/// again. Any thread may use this.
class UnmarkedRun {
 public:
  /// `network` must have the same flows, fabric and seed as the run, and must not have run yet.
  /// Returns null unless its settings would do nothing either.
  [[nodiscard]] std::shared_ptr<const Measurement> find(const Network& network) const;
  /// `network` has just given `measurement` without marking a packet or slowing a sender.
  void remember(const Network& network, std::shared_ptr<const Measurement> measurement);

 private:
  mutable std::mutex mutex_;
  std::shared_ptr<const Measurement> measurement_;
  std::map<PortRef, std::uint32_t> peaks_;  ///< the largest backlog of each port, in credits
  std::size_t senders_ = 0;
};

}  // namespace ibccsweep::model
