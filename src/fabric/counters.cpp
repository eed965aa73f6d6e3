#include "fabric/counters.hpp"

#include <infiniband/mad.h>

#include "fabric/cc_attributes.hpp"

namespace ibccsweep {
namespace {

// Bits of the performance class's ClassPortInfo.
constexpr unsigned kWideData = 1U << 9 | 1U << 10;
constexpr unsigned kWideErrors = 1U << 1;  // in the second mask

constexpr std::uint64_t kBytesPerUnit = 4;
constexpr Patience kPatience{.tries = 2};

Count narrow(const Reply& reply, int field, unsigned bits) {
  const std::uint64_t value = reply.mad.field(field);
  if (!reply.ok() || value == (std::uint64_t{1} << bits) - 1) return std::nullopt;
  return value;
}

Count wide(const Reply& reply, int field) {
  return reply.ok() ? Count(reply.mad.wide_field(field)) : std::nullopt;
}

Count rise(Count now, Count before) {
  return now && before && *now >= *before ? Count(*now - *before) : std::nullopt;
}

Request counter_request(const MadPort& port, Lid lid, Attribute attribute, unsigned number) {
  Request request = port.get(lid, attribute);
  request.mad.put(Mad::kData + 1, 1, number);  // PortSelect
  return request;
}

}  // namespace

PortCounters PortCounters::since(const PortCounters& before) const {
  return {rise(xmit_wait, before.xmit_wait), rise(xmit_bytes, before.xmit_bytes),
          rise(xmit_discards, before.xmit_discards), rise(link_downs, before.link_downs)};
}

void CounterReader::learn_abilities(const MadPort& port, const Subnet& subnet) {
  std::vector<Request> requests;
  std::vector<Guid> asked;
  for (const EndPort& end : subnet.ports) {
    if (abilities_.contains(end.guid)) continue;
    requests.push_back(port.get(end.lid, attribute::kPerformanceInfo));
    asked.push_back(end.guid);
  }
  for (auto guid = asked.begin(); const Reply& reply : port.exchange(requests, kPatience)) {
    if (reply.ok()) {
      abilities_[*guid] = {(reply.mad.field(IB_CPI_CAPMASK_F) & kWideData) != 0,
                           (reply.mad.field(IB_CPI_CAPMASK2_F) & kWideErrors) != 0};
    }
    ++guid;
  }
}

std::map<CableEnd, PortCounters> CounterReader::read(const MadPort& port, const Subnet& subnet) {
  learn_abilities(port, subnet);
  std::vector<Request> requests;
  std::vector<std::pair<CableEnd, Abilities>> asked;
  for (const EndPort& end : subnet.ports) {
    const auto known = abilities_.find(end.guid);
    const Abilities can = known == abilities_.end() ? Abilities() : known->second;
    for (const unsigned number : subnet.cabled_ports(end)) {
      asked.push_back({{end.guid, number}, can});
      requests.push_back(counter_request(port, end.lid, attribute::kPortCounters, number));
      if (can.wide_data) {
        requests.push_back(
            counter_request(port, end.lid, attribute::kPortCountersExtended, number));
      }
    }
  }

  std::map<CableEnd, PortCounters> result;
  const auto replies = port.exchange(requests, kPatience);
  for (auto reply = replies.begin(); const auto& [cable_end, can] : asked) {
    PortCounters counters{
        narrow(*reply, IB_PC_XMT_WAIT_F, 32), narrow(*reply, IB_PC_XMT_BYTES_F, 32),
        narrow(*reply, IB_PC_XMT_DISCARDS_F, 16), narrow(*reply, IB_PC_LINK_DOWNED_F, 8)};
    if (can.wide_data) counters.xmit_bytes = wide(*++reply, IB_PC_EXT_XMT_BYTES_F);
    if (can.wide_data && can.wide_errors) {
      counters.xmit_wait = wide(*reply, IB_PC_EXT_XMT_WAIT_F);
      counters.xmit_discards = wide(*reply, IB_PC_EXT_XMT_DISCARDS_F);
    }
    ++reply;
    if (counters.xmit_bytes) *counters.xmit_bytes *= kBytesPerUnit;
    result.emplace(cable_end, counters);
  }
  return result;
}

std::vector<Count> read_congestion_events(const MadPort& port, std::span<const EndPort> ports) {
  std::vector<Request> requests;
  for (const EndPort& end : ports) requests.push_back(port.get(end.lid, attribute::kCongestionLog));
  std::vector<Count> events;
  for (const Reply& reply : port.exchange(requests, kPatience)) {
    events.push_back(reply.ok() ? Count(decode_log_events(reply.mad)) : std::nullopt);
  }
  return events;
}

}  // namespace ibccsweep
