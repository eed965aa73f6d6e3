#pragma once

#include "cc/dcqcn/fields.hpp"
#include "cc/port_protocol.hpp"

namespace ibccsweep::dcqcn {

// NVIDIA's vendor attributes of the CC class, and a port's state in terms of them.
//
// An adapter's state is its three attributes. A switch's is its general settings, and then the
// profiles and the SL map of each linked port. An expected state has the latter two once, for all
// ports, and ends in a part that flags the fields which are not to be compared.

inline constexpr Attribute kCapabilities{MadClass::congestion, 0xff00};

/// What a port answers for kCapabilities.
struct Capabilities {
  bool has_dcqcn = true;        ///< version 0
  bool has_ppcc = false;        ///< version 1
  bool takes_kilobytes = true;  ///< for the sizes of a profile

  static Capabilities decode(const AttributeData& data);
  [[nodiscard]] AttributeData encode() const;
};

/// The most that `mark_max` can be on a switch that does not take kilobytes.
inline constexpr std::uint32_t kMostMarkBytes = (1U << 20) - 1;

/// The modifier is a guess, since none is documented: the port's number for the profiles and the SL
/// map, and 0 for the rest. A Get of the profiles asks for VL 0, by its bit in the VL mask.
PortProtocol::Part part_of(Holder holder, unsigned switch_port = 0);
/// Returns nothing for an attribute that holds no settings.
std::optional<Holder> holder_of(Attribute attribute);
/// The holder of a state's part.
Holder holder_at(bool is_switch, std::size_t index);

/// Writes the holder's known fields into `data`, and leaves the rest of it. Sizes go in kilobytes
/// if `in_kilobytes` or if they would not fit.
void encode(const Settings& settings, Holder holder, AttributeData& data,
            bool in_kilobytes = false);
/// Sets all of the holder's fields.
void decode(const AttributeData& data, Holder holder, Settings& settings);

/// By how many bytes a switch with this state may have rounded the sizes of its profiles.
std::uint32_t size_step(const PortState& state);

ExpectedState state_of(const Demand& demand);
inline ExpectedState state_of(const Settings& settings) {
  return state_of(Demand{settings, settings});
}
/// An adapter's settings, or a switch's for each of its linked ports. The state may be one that was
/// read, or an expected one.
std::vector<Settings> settings_in(bool is_switch, const PortState& state);
/// What an expected state was made from. A state that was read demands what its first port holds.
Demand demand_in(bool is_switch, const PortState& state);

}  // namespace ibccsweep::dcqcn
