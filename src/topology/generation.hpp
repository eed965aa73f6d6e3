#pragma once

#include <map>

#include "topology/topology.hpp"

namespace ibccsweep {

/// The congestion control that a kind of switch is known for, from NVIDIA's firmware notes.
enum class CcGeneration : std::uint8_t {
  standard,  ///< presumably that of the specification's Annex A10
  log_only,  ///< answers the standard attributes, but only logs congestion
  dcqcn,     ///< NVIDIA's own, set by a policy file of NVIDIA's OpenSM
  unknown,
};

/// Identifies a switch by its device id. If the dump has none, as iblinkinfo's does not, the
/// switch's description decides, or else its fastest link.
CcGeneration generation_of(const Node& node);

/// Counts the switches of each model, such as `Quantum-2 (NDR)`, in each generation. If a model was
/// not identified by its device id, its name says how it was identified.
std::map<CcGeneration, std::map<std::string, std::size_t>> switch_generations(
    const Topology& topology);

/// The switches that are known to mark no packets under the CC that is made for `generation`.
std::vector<std::size_t> switches_that_cannot_mark(const Topology& topology,
                                                   CcGeneration generation);

/// Returns a message that names the switches which cannot mark, and says why they cannot.
std::string describe_unmarking_switches(const Topology& topology,
                                        const std::vector<std::size_t>& switches);

/// Whether a dump lists this as a port of an adapter, although it is the second or a later plane of
/// one XDR port. Each plane has switches of its own, and carries a share of every flow.
bool is_further_plane(const Topology& topology, PortRef port);
/// A sentence that says how planes are modelled, if the fabric has any.
std::optional<std::string> describe_planes(const Topology& topology);

/// The bytes that a port could have sent in one tick of its PortXmitWait. NVIDIA documents that for
/// SwitchX and later; for others it is a guess. An adapter is taken to count as its switch does.
double bytes_per_wait_tick(const Topology& topology, PortRef port);

}  // namespace ibccsweep
