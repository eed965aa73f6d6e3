#pragma once

#include "cc/dcqcn/fields.hpp"
#include "cc/mechanism.hpp"

// DCQCN, and the functions that mechanism.cpp makes it from.

namespace ibccsweep::dcqcn {

/// DCQCN, the CC of NVIDIA's HDR and NDR switches, which a policy file of NVIDIA's OpenSM sets.
const Mechanism& mechanism();

/// The rules between parameters, such as that `mark_min` is below `mark_max`.
CampaignRules::PointCheck rules_between_parameters(const SweepPlan& plan);

/// Settings that are valid, but probably not meant.
Strings find_doubtful_settings(const SweepPlan& plan,
                               std::span<const CampaignRules::UsedLevel> used);

/// Throws InputError if the campaign sets a parameter of adapters that may not run DCQCN at all.
void refuse_settings_of_ppcc_adapters(const SweepPlan& plan);

SearchGuide::Traits traits_of(const Values& values, const Basis& basis);
/// Times are in proportion to a packet's, and rates to the link's.
TuningSpace space_for(const TuningScale& scale);

const PortProtocol& protocol();

/// Reads the CC sections of the `ibdiagnet2.db_csv` that `ibdiagnet --congestion_control` writes,
/// as PortProtocol::read_dump does. A port that lacks a row in one of its sections is left out.
/// Throws InputError, with the line.
std::map<Guid, PortProtocol::Dumped> read_db_csv(const Source& source,
                                                 const PortProtocol::IsLinked& is_linked);

/// Reads the counters that `ibdiagnet --congestion_counters` adds to that file. Throws InputError.
MarkCounters read_adapter_statistics(const Source& source);

/// The settings that one policy must have in order to give all these ports what they hold.
///
/// Throws InputError, naming the field and two ports, if no policy can. That is no obstacle while
/// the field has no effect, because no switch marks or no adapter takes part; it is then unknown.
Settings settings_held_by(std::span<const RestoreRules::HeldState> ports);

/// A port that answers the vendor attributes. It starts with all of them zero, which is CC off.
std::unique_ptr<EmulatedSettings> emulated_port(const Node& node);

/// Sets the known fields on a port, and leaves the others as they are.
Imitation::StandIn setter_of(Settings settings);

/// DCQCN in the packet model. The states must outlive it.
std::unique_ptr<model::CongestionControl> simulated_control(Imitation::StateOf state_of);

}  // namespace ibccsweep::dcqcn
