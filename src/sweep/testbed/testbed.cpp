#include "sweep/testbed/testbed.hpp"

namespace ibccsweep {

Facts Testbed::facts() const {
  const auto& topology = campaign_.required_site().fabric.topology;
  if (!topology) return {};
  return {{"topology", topology->summary()}, {"topology_hash", topology->hash()}};
}

FabricMap Testbed::map() const { return {*campaign_.required_site().fabric.topology}; }

Values Testbed::current_values() const {
  return campaign_.mechanism->values_under(
      campaign_.mechanism->writer.configure_as(campaign_.sweep.base, campaign_.sweep.basis));
}

}  // namespace ibccsweep
