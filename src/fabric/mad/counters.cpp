#include "fabric/mad/counters.hpp"

#include <infiniband/mad.h>

#include "support/value.hpp"

namespace ibccsweep {
namespace {

// Bits of the performance class's ClassPortInfo.
constexpr unsigned kSumsPorts = 1U << 8;
constexpr unsigned kWideData = 1U << 9 | 1U << 10;
constexpr unsigned kCountsWaits = 1U << 12;
constexpr unsigned kWideErrors = 1U << 1;  // in the second mask

constexpr std::uint64_t kBytesPerUnit = 4;
constexpr std::uint64_t kSaturatedWide = ~std::uint64_t{0};
constexpr RetryPolicy kCounterRetries{.tries = 2};
constexpr unsigned kAllPorts = 0xff;
/// A trial's MADs and a sweep move at most this through a switch, for each port of the subnet.
constexpr std::uint64_t kManagementBytes = 32768;

Count narrow(const Reply& reply, int field, unsigned bits) {
  const std::uint64_t value = reply.mad.field(field);
  if (!reply.ok() || value == (std::uint64_t{1} << bits) - 1) return std::nullopt;
  return value;
}

Count wide(const Reply& reply, int field) {
  const std::uint64_t value = reply.mad.wide_field(field);
  if (!reply.ok() || value == kSaturatedWide) return std::nullopt;
  return value;
}

Count rise(Count now, Count before) {
  return now && before && *now >= *before ? Count(*now - *before) : std::nullopt;
}

Request counter_request(const MadPort& port, const EndPort& end, Attribute attribute,
                        unsigned number) {
  Request request = port.get(end.address(), attribute);
  request.mad.put(Mad::kData + 1, 1, number);  // PortSelect
  return request;
}

PortCounters narrow_counters(const Reply& reply) {
  return {narrow(reply, IB_PC_XMT_WAIT_F, 32), narrow(reply, IB_PC_XMT_BYTES_F, 32),
          narrow(reply, IB_PC_XMT_DISCARDS_F, 16), narrow(reply, IB_PC_LINK_DOWNED_F, 8),
          reply.ok() && reply.mad.field(IB_PC_XMT_WAIT_F) == kSaturatedWait};
}

PortCounters wide_counters(const Reply& reply) {
  return {wide(reply, IB_PC_EXT_XMT_WAIT_F), wide(reply, IB_PC_EXT_XMT_BYTES_F),
          wide(reply, IB_PC_EXT_XMT_DISCARDS_F), wide(reply, IB_PC_EXT_LINK_DOWNED_F),
          reply.ok() && reply.mad.wide_field(IB_PC_EXT_XMT_WAIT_F) == kSaturatedWide};
}

}  // namespace

PortCounters PortCounters::since(const PortCounters& before) const {
  return {rise(xmit_wait, before.xmit_wait), rise(xmit_bytes, before.xmit_bytes),
          rise(xmit_discards, before.xmit_discards), rise(link_downs, before.link_downs),
          wait_is_saturated};
}

FabricCounters changes_between(const FabricCounters& before, const FabricCounters& now) {
  FabricCounters changes = now;
  for (auto& [end, counters] : changes) {
    counters = counters.since(find_in(before, end).value_or(PortCounters()));
  }
  return changes;
}

void CounterReader::learn_abilities(const MadPort& port, const Subnet& subnet) {
  std::vector<Request> requests;
  std::vector<Guid> asked;
  for (const EndPort& end : subnet.ports) {
    const auto known = find_in(abilities_, end.guid);
    if (known && (known->wide_errors || !running_out_.contains(end.guid))) continue;
    requests.push_back(port.get(end.address(), attribute::kPerformanceInfo));
    asked.push_back(end.guid);
  }
  running_out_.clear();
  for (auto guid = asked.begin(); const Reply& reply : port.exchange(requests, kCounterRetries)) {
    if (reply.ok()) {
      const unsigned mask = reply.mad.field(IB_CPI_CAPMASK_F);
      const bool wide_data = (mask & kWideData) != 0;
      abilities_[*guid] = {(mask & kSumsPorts) != 0, wide_data,
                           wide_data && (reply.mad.field(IB_CPI_CAPMASK2_F) & kWideErrors) != 0,
                           (mask & kCountsWaits) != 0};
    }
    ++guid;
  }
}

std::vector<PortCounters> CounterReader::ask(const MadPort& port, std::span<const Query> queries) {
  const auto abilities_of = [&](const EndPort* end) {
    return find_in(abilities_, end->guid).value_or(Abilities());
  };
  std::vector<Request> requests;
  for (const auto& [end, number] : queries) {
    const Abilities can = abilities_of(end);
    if (!can.wide_errors) {
      requests.push_back(counter_request(port, *end, attribute::kPortCounters, number));
    }
    if (can.wide_data) {
      requests.push_back(counter_request(port, *end, attribute::kPortCountersExtended, number));
    }
  }

  std::vector<PortCounters> answers;
  const auto replies = port.exchange(requests, kCounterRetries);
  for (auto reply = replies.begin(); const auto& [end, number] : queries) {
    const Abilities can = abilities_of(end);
    PortCounters counters = can.wide_errors ? wide_counters(*reply++) : narrow_counters(*reply++);
    if (can.wide_data && !can.wide_errors) {
      counters.xmit_bytes = wide(*reply++, IB_PC_EXT_XMT_BYTES_F);
    }
    // A port that lacks PortXmitWait answers with a value that never moves.
    if (!can.counts_waits && !can.wide_errors) counters.xmit_wait.reset();
    if (counters.xmit_bytes) *counters.xmit_bytes *= kBytesPerUnit;
    answers.push_back(counters);
  }
  return answers;
}

void CounterReader::find_idle(const MadPort& port, const Subnet& subnet, Adapters adapters) {
  std::vector<Query> queries;
  for (const EndPort& end : subnet.ports) {
    if (end.is_switch() && find_in(abilities_, end.guid).value_or(Abilities()).sums_ports) {
      queries.emplace_back(&end, kAllPorts);
    }
  }
  idle_.clear();
  for (auto query = queries.begin(); const PortCounters& sums : ask(port, queries)) {
    const Guid guid = query++->first->guid;
    const PortCounters change = sums.since(sums_[guid]);
    if (change.xmit_wait == 0 && change.xmit_discards == 0 && change.link_downs == 0 &&
        change.xmit_bytes && *change.xmit_bytes < kManagementBytes * subnet.ports.size()) {
      idle_.insert(guid);
    } else {
      sums_[guid] = sums;
    }
  }

  if (adapters == Adapters::always_ask) return;
  for (const EndPort& end : subnet.ports) {
    const auto peer = subnet.topology.port(end.ref).peer;
    if (peer && idle_.contains(subnet.topology.port({peer->node, 0}).guid)) idle_.insert(end.guid);
  }
}

const FabricCounters& CounterReader::read(const MadPort& port, const Subnet& subnet,
                                          Adapters adapters) {
  learn_abilities(port, subnet);
  const auto now = Clock::now();
  find_idle(port, subnet, adapters);
  std::vector<Query> queries;
  for (const EndPort& end : subnet.ports) {
    for (const unsigned number : subnet.cabled_ports(end)) {
      PortCounters& last = readings_[{end.guid, number}];
      last.read_at = now;
      if (!was_idle(end) || !last.xmit_wait || !last.xmit_bytes) queries.emplace_back(&end, number);
    }
  }
  // A large fabric takes seconds to read, so each batch of ports has a time of its own.
  constexpr std::size_t kBatch = 1024;
  for (std::size_t first = 0; first < queries.size(); first += kBatch) {
    const auto batch = std::span(queries).subspan(first, std::min(kBatch, queries.size() - first));
    const auto asked = Clock::now();
    for (auto query = batch.begin(); PortCounters & counters : ask(port, batch)) {
      counters.read_at = asked;
      readings_[{query->first->guid, query->second}] = counters;
      if (counters.wait_is_saturated || counters.xmit_wait > kSaturatedWait / 16) {
        running_out_.insert(query->first->guid);
      }
      ++query;
    }
  }
  return readings_;
}

std::vector<std::optional<CongestionLog>> read_congestion_logs(const MadPort& port,
                                                               std::span<const EndPort> ports) {
  std::vector<Request> requests;
  for (const EndPort& end : ports) {
    requests.push_back(port.get(end.address(), attribute::kCongestionLog));
  }
  std::vector<std::optional<CongestionLog>> logs;
  for (const Reply& reply : port.exchange(requests, kCounterRetries)) {
    logs.push_back(reply.ok() ? std::optional(CongestionLog::decode(reply.mad)) : std::nullopt);
  }
  return logs;
}

}  // namespace ibccsweep
