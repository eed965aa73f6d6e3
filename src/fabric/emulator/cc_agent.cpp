#include "fabric/emulator/cc_agent.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "cc/registry/registry.hpp"
#include "cc/units.hpp"
#include "support/time.hpp"

namespace ibccsweep {
namespace {

constexpr unsigned kLargestCount = 0xffff;

}  // namespace

CcAgent::CcAgent(const Node& node)
    : is_switch_(node.is_switch()),
      behaviour_(node.type == NodeType::router || node.is_aggregation_node()
                     ? Behaviour::refusing
                     : Behaviour::answering) {
  for (const Mechanism* mechanism : mechanisms()) {
    if (const auto emulate = mechanism->imitation.emulate) settings_.push_back(emulate(node));
  }
}

void CcAgent::log_events(unsigned count) { events_ += count; }

void CcAgent::log_events_so_far() {
  const Seconds span = Clock::now() - std::exchange(logged_until_, Clock::now());
  for (const auto& [port, rate] : event_rates_) {
    events_ += rate * span.count();
    if (rate > 0) ports_with_events_.set(port);
  }
}

void CcAgent::set_event_rate(unsigned port, double per_second) {
  log_events_so_far();
  event_rates_[port] = per_second;
}

void CcAgent::stop_events() {
  log_events_so_far();
  event_rates_.clear();
}

void CcAgent::reset() {
  for (const auto& settings : settings_) settings->reset();
  key_ = {};
}

bool CcAgent::obey(std::string_view verb, const EmulatedSettings::Argument& argument) {
  return std::ranges::any_of(settings_,
                             [&](const auto& settings) { return settings->obey(verb, argument); });
}

std::optional<Mad> CcAgent::answer(const Mad& request) {
  const bool is_set = request.method() == Method::set;
  if (behaviour_ == Behaviour::silent) return std::nullopt;
  if (behaviour_ == Behaviour::refusing || (!is_set && request.method() != Method::get)) {
    return request.response(Mad::kUnsupported);
  }
  if (key_.value != 0 && request.key() != key_.value && (is_set || key_.protects_reads)) {
    key_.violations = std::min(key_.violations + 1, kLargestCount);
    return std::nullopt;
  }
  if (is_set && set_status_ != 0) return request.response(set_status_);

  if (request.attribute() == attribute::kCongestionKeyInfo) return answer_key_info(request);
  for (const auto& settings : settings_) {
    if (auto response = settings->answer(request)) return response;
  }
  return is_set ? request.response(Mad::kUnsupported) : answer_read_only(request);
}

Mad CcAgent::answer_key_info(const Mad& request) {
  constexpr std::size_t kData = Mad::kData;
  if (request.method() == Method::set) {
    key_ = {request.get<std::uint64_t>(kData, 8), (request.get(kData + 8, 1) & 0x80) != 0,
            request.get(kData + 10, 2), request.get(kData + 12, 2)};
  }
  Mad response = request.response();
  response.put(kData, 8, key_.value);
  response.put(kData + 8, 1, key_.protects_reads ? 0x80 : 0);
  response.put(kData + 10, 2, key_.lease);
  response.put(kData + 12, 2, key_.violations);
  return response;
}

Mad CcAgent::answer_read_only(const Mad& request) {
  Mad response = request.response();
  if (request.attribute() == attribute::kCongestionLog) {
    log_events_so_far();
    const double events = std::min<double>(std::exchange(events_, 0), CongestionLog::kMostEvents);
    CongestionLog{static_cast<unsigned>(std::ceil(events)), std::exchange(ports_with_events_, {})}
        .encode(response, is_switch_);
  } else if (request.attribute() == attribute::kTimestamp) {
    response.put(Mad::kData, 4, Clock::now().time_since_epoch() / kTimerTick);
  } else if (request.attribute() == attribute::kCongestionClassInfo) {
    response.put(Mad::kData, 2, 0x0102);  // base and class version
  } else {
    return request.response(Mad::kUnsupported);
  }
  return response;
}

}  // namespace ibccsweep
