#pragma once

#include <vector>

#include "topology/topology.hpp"

namespace ibccsweep {

/// A value for every port, with the cost of an array. Ports that were never set have the default.
template <typename Item>
class PortTable {
 public:
  Item& operator[](PortRef port) {
    if (nodes_.size() <= port.node) nodes_.resize(port.node + 1);
    auto& ports = nodes_[port.node];
    if (ports.size() <= port.port) ports.resize(port.port + 1);
    return ports[port.port];
  }

  [[nodiscard]] const Item& at(PortRef port) const {
    static const Item unset{};
    const bool is_set = port.node < nodes_.size() && port.port < nodes_[port.node].size();
    return is_set ? nodes_[port.node][port.port] : unset;
  }

 private:
  std::vector<std::vector<Item>> nodes_;
};

}  // namespace ibccsweep
