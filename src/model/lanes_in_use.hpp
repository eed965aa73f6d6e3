#pragma once

#include <set>

#include "model/inputs.hpp"

namespace ibccsweep::model {

/// The virtual lanes that some service levels use, numbered from 0.
class LanesInUse {
 public:
  /// Throws Error if the fabric would drop the packets of one of `levels`, or never send them.
  LanesInUse(const Fabric& fabric, const std::set<unsigned>& levels);

  [[nodiscard]] std::size_t count() const { return lanes_.size(); }
  /// The map and tables of a kind of port, with these numbers, and without the other lanes.
  [[nodiscard]] const PortLanes& of(bool is_switch) const {
    return is_switch ? switches_ : adapters_;
  }

 private:
  PortLanes renumbered(const PortLanes& given, const std::set<unsigned>& levels,
                       std::string_view ports);

  unsigned operational_;
  std::vector<unsigned> lanes_;
  PortLanes adapters_;
  PortLanes switches_;
};

}  // namespace ibccsweep::model
