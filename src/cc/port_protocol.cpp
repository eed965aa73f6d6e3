#include "cc/port_protocol.hpp"

#include <algorithm>

namespace ibccsweep {

std::vector<PortProtocol::Write> PortProtocol::writes(bool /*is_switch*/, const PortState& wanted,
                                                      const PortState& known) const {
  std::vector<Write> changes;
  for (std::size_t part = 0; part < wanted.size(); ++part) {
    if (part >= known.size() || known[part] != wanted[part]) {
      changes.push_back({part, wanted[part]});
    }
  }
  return changes;
}

std::map<Guid, PortProtocol::Dumped> PortProtocol::read_dump(const Source& /*source*/,
                                                             const IsLinked& /*is_linked*/) const {
  throw InputError("ibdiagnet does not show the settings of this kind of CC");
}

bool PortProtocol::is_blank(const PortState& adapter) const {
  return std::ranges::all_of(adapter,
                             [](const AttributeData& data) { return data == AttributeData{}; });
}

}  // namespace ibccsweep
