#pragma once

#include <sys/types.h>

#include "cc/mechanism.hpp"
#include "fabric/emulator/device.hpp"

namespace ibccsweep {

/// Does beside upstream's OpenSM what NVIDIA's would do, which cannot be had: in each full sweep it
/// reads that OpenSM's config and the policy that it names, and sets each port that the sweep
/// finds. Its Sets meet the same faults as any others, but it knows each port's key.
class ManagerStandIn {
 public:
  ManagerStandIn(const Topology& topology, EmulatedDevices& devices);

  /// Takes note of an answer to the subnet manager that is the process `manager`.
  void observe(pid_t manager, const Mad& answer);

 private:
  void read_config_of(pid_t manager);

  EmulatedDevices& devices_;
  std::map<Guid, const Node*> nodes_;                         ///< by port
  std::map<pid_t, std::vector<Imitation::StandIn>> setters_;  ///< by subnet manager
  std::set<Guid> set_in_this_sweep_;
};

}  // namespace ibccsweep
