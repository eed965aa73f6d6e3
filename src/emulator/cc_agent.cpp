#include "emulator/cc_agent.hpp"

#include <algorithm>
#include <utility>

#include "support/time.hpp"

namespace ibccsweep {
namespace {

using namespace attribute;  // NOLINT(*-using-namespace): this file is about little else

constexpr std::size_t kData = Mad::kData;
constexpr unsigned kLargestCount = 0xffff;
constexpr unsigned kPortBlocks = 6;

}  // namespace

CcAgent::CcAgent(const Node& node)
    : is_switch_(node.is_switch()),
      mood_(node.type == NodeType::router || node.is_aggregation_node() ? Mood::refusing
                                                                        : Mood::answering),
      port_count_(static_cast<unsigned>(node.ports.size() - 1)) {
  set_capacity(is_switch_ ? 0 : CongestionTable::kMaxEntries / StoredTable::kBlockEntries);
}

void CcAgent::log_events(unsigned count) { events_ = std::min(events_ + count, kLargestCount); }

void CcAgent::reset() {
  switch_setting_ = {};
  adapter_setting_ = {};
  table_ = {0, std::vector<TableEntry>(table_.entries.size())};
  port_blocks_.clear();
  key_ = {};
}

bool CcAgent::has(Attribute attribute) const {
  if (attribute == kSwitchSetting || attribute == kSwitchPortSetting) return is_switch_;
  if (attribute == kAdapterSetting || attribute == kTable) return !is_switch_;
  return true;
}

std::optional<Mad> CcAgent::answer(const Mad& request) {
  const bool is_set = request.method() == Method::set;
  if (mood_ == Mood::silent) return std::nullopt;
  if (mood_ == Mood::refusing || !has(request.attribute()) ||
      (!is_set && request.method() != Method::get)) {
    return request.response(Mad::kUnsupported);
  }
  if (key_.value != 0 && request.key() != key_.value && (is_set || key_.protects_reads)) {
    key_.violations = std::min(key_.violations + 1, kLargestCount);
    return std::nullopt;
  }
  if ((request.attribute() == kTable && request.modifier() >= table_.blocks()) ||
      (request.attribute() == kSwitchPortSetting && request.modifier() >= kPortBlocks)) {
    return request.response(Mad::kInvalidValue);
  }

  Mad response = request.response();
  unsigned status = is_set ? set(request) : 0;
  if (status == 0) status = get(response);
  if (status != 0) return request.response(status);
  // OpenSM caches the answer to a Set, map and all, to skip sending the same again.
  if (is_set && (request.attribute() == kSwitchSetting || request.attribute() == kAdapterSetting)) {
    response.put(kData, 4, request.get(kData, 4));
  }
  return response;
}

unsigned CcAgent::set(const Mad& request) {
  const Attribute attribute = request.attribute();
  if (set_status_ != 0) return set_status_;
  if (attribute == kSwitchSetting) {
    SwitchSetting next = switch_setting_;
    next.update(decode_switch_setting(request), decode_switch_map(request));
    if (!credit_starvation_ && next.uses_credit_starvation()) return Mad::kInvalidValue;
    switch_setting_ = short_masks_ ? next.for_ports_up_to(port_count_) : next;
  } else if (attribute == kAdapterSetting) {
    adapter_setting_.update(decode_adapter_setting(request), decode_level_map(request));
  } else if (attribute == kTable) {
    if (request.get(kData, 2) >= table_.entries.size()) return Mad::kInvalidValue;
    table_.decode(request);
  } else if (attribute == kSwitchPortSetting) {
    std::ranges::copy(std::span(request.bytes).subspan(kData),
                      port_blocks_[request.modifier()].begin());
  } else if (attribute == kCongestionKeyInfo) {
    key_ = {request.get<std::uint64_t>(kData, 8), (request.get(kData + 8, 1) & 0x80) != 0,
            request.get(kData + 10, 2), request.get(kData + 12, 2)};
  } else {
    return Mad::kUnsupported;
  }
  return 0;
}

unsigned CcAgent::get(Mad& response) {
  const Attribute attribute = response.attribute();
  if (attribute == kSwitchSetting) {
    encode(response, switch_setting_, switch_field::kAll);
  } else if (attribute == kAdapterSetting) {
    encode(response, adapter_setting_, kAllLevels);
  } else if (attribute == kTable) {
    table_.encode(response, response.modifier());
  } else if (attribute == kSwitchPortSetting) {
    std::ranges::copy(port_blocks_[response.modifier()], response.bytes.begin() + kData);
  } else if (attribute == kCongestionInfo) {
    encode(response, CongestionInfo{credit_starvation_, table_.blocks()});
  } else if (attribute == kCongestionKeyInfo) {
    response.put(kData, 8, key_.value);
    response.put(kData + 8, 1, key_.protects_reads ? 0x80 : 0);
    response.put(kData + 10, 2, key_.lease);
    response.put(kData + 12, 2, key_.violations);
  } else if (attribute == kCongestionLog) {
    encode_log_events(response, is_switch_, std::exchange(events_, 0));
  } else if (attribute == kTimestamp) {
    response.put(kData, 4, Clock::now().time_since_epoch() / kTimerTick);
  } else if (attribute == kCongestionClassInfo) {
    response.put(kData, 2, 0x0102);  // base and class version
  } else {
    return Mad::kUnsupported;
  }
  return 0;
}

}  // namespace ibccsweep
