#include "fabric/mad/lane_tables.hpp"

namespace ibccsweep {
namespace {

/// One of a port's three tables.
struct LanePart {
  AttributeData LaneTables::* table;
  Attribute attribute;
  unsigned block;  ///< The modifier of an arbitration table has this in its upper half.
  std::size_t bytes;
};

constexpr std::array kLaneParts{
    LanePart{&LaneTables::lane_of_level, attribute::kLaneOfLevel, 0, 8},
    LanePart{&LaneTables::low_arbitration, attribute::kLaneArbitration, 1, 64},
    LanePart{&LaneTables::high_arbitration, attribute::kLaneArbitration, 3, 64}};

/// `input` counts only for a switch's SL-to-VL table.
unsigned modifier_for(const LanePart& part, const EndPort& end, unsigned output, unsigned input) {
  if (!end.is_switch()) return part.block << 16;
  return (part.block > 0 ? part.block << 16 : input << 8) | output;
}

void add_sets(const MadPort& port, const EndPort& end, unsigned number, const LaneTables& tables,
              std::vector<Request>& requests) {
  for (const LanePart& part : kLaneParts) {
    const unsigned last_input = end.is_switch() && part.block == 0 ? end.port_count : 0;
    for (unsigned input = 0; input <= last_input; ++input) {
      requests.push_back(
          port.set(end.address(), part.attribute, modifier_for(part, end, number, input)));
      requests.back().mad.set_data(tables.*part.table);
    }
  }
}

}  // namespace

LaneSnapshot read_lane_tables(const MadPort& port, const Subnet& subnet) {
  std::vector<std::pair<Guid, unsigned>> ports;
  std::vector<Request> requests;
  for (const EndPort& end : subnet.ports) {
    for (const unsigned number : subnet.cabled_ports(end)) {
      ports.emplace_back(end.guid, number);
      for (const LanePart& part : kLaneParts) {
        requests.push_back(port.get(end.address(), part.attribute,
                                    modifier_for(part, end, number, number == 1 ? 2 : 1)));
      }
    }
  }
  LaneSnapshot snapshot;
  const auto replies = port.exchange(requests);
  for (auto reply = replies.begin(); const auto& key : ports) {
    LaneTables tables;
    bool is_whole = true;
    for (const LanePart& part : kLaneParts) {
      is_whole = is_whole && reply->ok();
      tables.*part.table = reply++->mad.data(part.bytes);
    }
    if (is_whole) snapshot[key] = tables;
  }
  return snapshot;
}

Strings write_lane_tables(const MadPort& port, const Subnet& subnet, const LaneSnapshot& wanted) {
  const auto for_each_wrong = [&](const auto& action) {
    const LaneSnapshot held = read_lane_tables(port, subnet);
    for (const EndPort& end : subnet.ports) {
      for (const unsigned number : subnet.cabled_ports(end)) {
        const auto tables = find_in(wanted, std::pair(end.guid, number));
        if (tables && tables != find_in(held, std::pair(end.guid, number))) {
          action(end, number, *tables);
        }
      }
    }
  };
  for_each_wrong([&](const EndPort& end, unsigned number, const LaneTables& tables) {
    std::vector<Request> requests;
    add_sets(port, end, number, tables, requests);
    (void)port.exchange(requests);
  });
  Strings wrong;
  for_each_wrong([&](const EndPort& end, unsigned number, const LaneTables& /*tables*/) {
    wrong.push_back(fmt::format("{} port {}", end.name(), number));
  });
  return wrong;
}

}  // namespace ibccsweep
