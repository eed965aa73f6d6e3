#include "sweep/testbed/counter_meter.hpp"

#include <algorithm>

#include "support/log.hpp"
#include "sweep/testbed/ibdiagnet.hpp"

namespace ibccsweep {
namespace {

constexpr std::size_t kHottestPorts = 5;

void add(Trial& trial, const char* metric, Count count) {
  Value& total = trial.counters[metric];
  total = Value::of(total.number.value_or(0) + static_cast<double>(count.value_or(0)));
}

/// Traffic counts where it enters the fabric, so that each byte counts once.
/// A wait counter that saturates during the run counts as its maximum from then on; otherwise the
/// trials with the worst congestion would show the least. A counter that was saturated from the
/// start is left out, because it is the same in every trial.
void add_port(Trial& trial, const PortCounters& change, bool is_switch, bool is_bystander,
              bool saturated_from_start) {
  add(trial, is_bystander ? fabric_metric::kOtherWait : fabric_metric::kWait,
      change.wait_is_saturated && !saturated_from_start ? kSaturatedWait : change.xmit_wait);
  if (!is_switch) {
    add(trial, is_bystander ? fabric_metric::kOtherBytes : fabric_metric::kBytes,
        change.xmit_bytes);
  }
  if (!is_bystander) add(trial, fabric_metric::kDiscards, change.xmit_discards);
  if (!change.xmit_wait || !change.xmit_bytes || !change.xmit_discards) {
    add(trial, fabric_metric::kUncounted, 1);
  }
}

}  // namespace

void CounterMeter::start() {
  marks_before_ = try_reading_marks();
  before_ = reader_.read(port_, roles_.subnet(), CounterReader::Adapters::trust_idle_switch);
  // Reading a log restarts its count. An idle device has logged nothing since the last trial.
  std::vector<EndPort> active = roles_.cc_ports();
  std::erase_if(active, [&](const EndPort& port) { return reader_.was_idle(port); });
  (void)read_congestion_logs(port_, active);

  if (saturated_from_start_) return;
  auto& saturated = saturated_from_start_.emplace();
  for (const auto& [end, counters] : before_) {
    if (counters.wait_is_saturated) saturated.insert(end);
  }
  if (saturated.empty()) return;
  log::warning(
      "PortXmitWait is stuck at its maximum on {}, whose waits {} will leave out; reset the "
      "counter with `perfquery -R`, unless your monitoring depends on it",
      counted(saturated.size(), "port"), fabric_metric::kWait);
}

Strings CounterMeter::stop(Trial& trial) {
  for (const char* metric :
       {fabric_metric::kWait, fabric_metric::kBytes, fabric_metric::kDiscards,
        fabric_metric::kOtherWait, fabric_metric::kOtherBytes, fabric_metric::kUncounted}) {
    add(trial, metric, 0);
  }
  const Subnet& subnet = roles_.subnet();
  changes_ = changes_between(before_, reader_.read(port_, subnet));
  std::map<PortRef, const EndPort*> adapters;
  for (const EndPort& port : subnet.ports) adapters.emplace(port.ref, &port);

  Strings flapped;
  for (const EndPort& port : subnet.ports) {
    for (const unsigned number : subnet.cabled_ports(port)) {
      const CableEnd end{port.guid, number};
      const PortCounters& change = changes_.at(end);
      add_port(trial, change, port.is_switch(), roles_.is_bystander(port),
               saturated_from_start_->contains(end));

      const PortRef peer = subnet.node(port).ports[number].peer.value_or(PortRef());
      const PortActivity activity{
          fmt::format("{} port {}", port.description, number),
          subnet.topology.nodes[peer.node].description,
          change.wait_is_saturated ? kSaturatedWait : change.xmit_wait.value_or(0),
          change.xmit_bytes.value_or(0), change.xmit_discards.value_or(0)};
      if (activity.xmit_wait + activity.xmit_bytes + activity.xmit_discards > 0) {
        trial.hottest_ports.push_back(activity);
      }

      const auto far = find_in(adapters, peer);
      const bool outside = roles_.is_bystander(port) || (far && roles_.is_bystander(**far));
      if (change.link_downs > 0 && !outside) flapped.push_back("the link at " + activity.from);
    }
  }

  auto& ports = trial.hottest_ports;
  std::ranges::stable_sort(ports, std::greater(), [](const PortActivity& port) {
    return std::tuple(port.xmit_wait == kSaturatedWait, port.xmit_wait, port.xmit_bytes);
  });
  ports.resize(std::min(ports.size(), kHottestPorts));
  ports.shrink_to_fit();
  const auto by_logs = count_events(trial);
  const auto acted = campaign_.mechanism->has_mark_counters() ? count_marks(trial) : by_logs;
  // Simulated flows move no counter, and have their marks in their own metrics.
  if (acted && !campaign_.simulates()) {
    trial.counters[fabric_metric::kActed] = Value::of(*acted ? 1 : 0);
  }
  return flapped;
}

std::optional<bool> CounterMeter::count_events(Trial& trial) const {
  const auto ports = roles_.cc_ports();
  if (ports.empty()) {
    return std::nullopt;  // No port was asked, so the counts are unknown and not 0.
  }
  for (const char* metric : {fabric_metric::kSwitchEvents, fabric_metric::kAdapterEvents}) {
    add(trial, metric, 0);
  }
  bool has_events = false;
  bool has_silent_switch = false;
  for (auto next = ports.begin(); const auto& log : read_congestion_logs(port_, ports)) {
    const EndPort& port = *next++;
    has_silent_switch = has_silent_switch || (!log && port.is_switch());
    if (!log || roles_.is_bystander(port)) continue;
    add(trial, port.is_switch() ? fabric_metric::kSwitchEvents : fabric_metric::kAdapterEvents,
        log->events);
    has_events = has_events || log->events > 0;
  }
  return has_events || !has_silent_switch ? std::optional(has_events) : std::nullopt;
}

std::optional<MarkCounters> CounterMeter::try_reading_marks() {
  if (!can_read_marks_) return std::nullopt;
  try {
    return read_mark_counters(campaign_, *campaign_.mechanism->protocol, port_, roles_.subnet());
  } catch (const Error& error) {
    can_read_marks_ = false;
    log::info("trials will not show whether CC has acted, since {}", error.what());
    return std::nullopt;
  }
}

std::optional<bool> CounterMeter::count_marks(Trial& trial) {
  const auto now = try_reading_marks();
  if (!now || !marks_before_) return std::nullopt;
  std::optional<bool> acted;
  for (const EndPort& port : roles_.subnet().ports) {
    const auto rise =
        MarkCounts::between(find_in(*marks_before_, port.guid), find_in(*now, port.guid));
    if (!rise || roles_.is_bystander(port)) continue;
    add(trial, fabric_metric::kMarkedPackets, rise->marked_packets);
    add(trial, fabric_metric::kNotices, rise->notices);
    acted = acted.value_or(false) || rise->notices > 0;
  }
  return acted;
}

}  // namespace ibccsweep
