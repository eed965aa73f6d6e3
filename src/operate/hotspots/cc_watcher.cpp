#include "operate/hotspots/cc_watcher.hpp"

#include "cc/registry/registry.hpp"
#include "fabric/mad/snapshot.hpp"
#include "sweep/testbed/ibdiagnet.hpp"

namespace ibccsweep {
namespace {

/// After this many calls the ports are asked again whether CC is on, and for logs that they lacked.
constexpr std::size_t kCallsBetweenLooks = 20;
/// ibdiagnet asks every port for much more than we do, so it gets at most a fifth of the time.
constexpr double kRestAfterIbdiagnet = 4;
/// Readings wait in memory for its next run, but no more than these.
constexpr std::size_t kMostWaitingReadings = 60;
/// Settings that recover slowly keep a sender far down with just a few notices in a second.
constexpr double kLeastNoticesPerSecond = 1;

/// A count covers all the readings. It is put into those in which `carrier` sent, if it did in any.
void set_while_sending(std::span<FabricReading> readings, PortRef port, PortRef carrier,
                       bool PortSample::* flag) {
  const auto sent = [&](const FabricReading& reading) {
    return reading.ports.at(carrier).is_in_use();
  };
  const bool has_sent = std::ranges::any_of(readings, sent);
  for (FabricReading& reading : readings) reading.ports[port].*flag = !has_sent || sent(reading);
}

bool is_frequent(std::uint64_t count, std::span<const FabricReading> readings) {
  return !readings.empty() && count > 0 &&
         static_cast<double>(count) >=
             kLeastNoticesPerSecond * (readings.back().end - readings[0].start).count();
}

void mark_ports(const EndPort& end, std::size_t node, PortMask ports,
                std::span<FabricReading> readings) {
  if (ports.none() &&
      !end.linked_ports.empty()) {  // Without a map, the busiest port is the likeliest.
    ports.set(std::ranges::max(end.linked_ports, {}, [&](unsigned number) {
      return readings.back().ports.at({node, number}).busy;
    }));
  }
  for (const unsigned number : end.linked_ports) {
    if (ports.test(number)) {
      set_while_sending(readings, {node, number}, {node, number}, &PortSample::has_marks);
    }
  }
}

}  // namespace

CcWatcher::CcWatcher(const Campaign& campaign, const WatchedFabric& fabric)
    : campaign_(campaign), fabric_(fabric) {
  find_mechanism();
  // Later counts are compared with these.
  (void)(is_cc_on() && in_force_->has_mark_counters() ? read_counters({}) : read_logs({}, nullptr));
}

/// The ports may hold settings that the config has long dropped, so some of them are asked too.
void CcWatcher::find_mechanism() {
  constexpr std::size_t kAdaptersAsked = 8;
  const ConfigFile& config = campaign_.sweep.base;
  without_log_.clear();
  in_force_ = &mechanism_set_by(config, *campaign_.mechanism);
  if (in_force_->is_on(config)) return;
  in_force_ = nullptr;

  std::vector<EndPort> adapters = fabric_.site().roles().cc_ports();
  std::erase_if(adapters, [](const EndPort& end) { return end.is_switch(); });
  adapters.resize(std::min(adapters.size(), kAdaptersAsked));
  for (const Mechanism* mechanism : mechanisms()) {
    if (!mechanism->can_read_back()) continue;
    const auto held = FabricSnapshot::take(fabric_.site().port(), *mechanism->protocol, adapters);
    for (const auto& [guid, entry] : held.ports) {
      if (!entry.state.empty() && mechanism->protocol->can_slow(entry.state)) in_force_ = mechanism;
    }
  }
}

bool CcWatcher::is_due(std::size_t waiting_readings) const {
  return !counters_ || passed(next_run_) || waiting_readings >= kMostWaitingReadings;
}

void CcWatcher::annotate(std::span<FabricReading> readings, Watch& watch) {
  const bool has_counters = is_cc_on() && in_force_->has_mark_counters();
  if (!has_counters) counters_.reset();
  const bool is_seen = has_counters ? read_counters(readings) : read_logs(readings, &watch);
  for (FabricReading& reading : readings) reading.is_blind_to_cc = is_cc_on() && !is_seen;
  if (++calls_ % kCallsBetweenLooks == 0) find_mechanism();
}

bool CcWatcher::read_logs(std::span<FabricReading> readings, Watch* watch) {
  std::vector<EndPort> ports = fabric_.site().roles().cc_ports();
  const auto switches = std::ranges::count_if(ports, &EndPort::is_switch);
  // Some switches log congestion although no adapter acts on it.
  std::erase_if(ports, [&](const EndPort& end) {
    return without_log_.contains(end.guid) || (!is_cc_on() && !end.is_switch());
  });
  std::ptrdiff_t answers = 0;
  for (auto next = ports.begin();
       const auto& log : read_congestion_logs(fabric_.site().port(), ports)) {
    const EndPort& end = *next++;
    const PortRef port = fabric_.place_of(end);
    if (!log) {
      without_log_.insert(end.guid);
      continue;
    }
    if (end.is_switch()) ++answers;
    if (end.is_switch() && watch != nullptr) watch->add_logged_events(port.node, log->events);
    if (!is_cc_on() || !is_frequent(log->events, readings)) continue;
    if (end.is_switch()) {
      mark_ports(end, port.node, log->ports, readings);
    } else {
      set_while_sending(readings, port, port, &PortSample::is_slowed);
    }
  }
  // Adapters log only above a threshold of their own, so only the switches can show that all is
  // well.
  if (answers > 0 && answers == switches) return true;
  if (is_cc_on()) failure_ = "not every switch gives its congestion log";
  return false;
}

bool CcWatcher::read_counters(std::span<FabricReading> readings) {
  if (!counters_ && !passed(next_run_)) return false;
  const LiveSite& site = fabric_.site();
  const auto start = Clock::now();
  const auto before = std::exchange(counters_, std::nullopt);
  try {
    counters_ = read_mark_counters(campaign_, *in_force_->protocol, site.port(), site.subnet());
  } catch (const Error& error) {
    failure_ = error.what();
  }
  next_run_ = after(kRestAfterIbdiagnet * (Clock::now() - start));
  if (!before || !counters_) return false;

  bool is_any_known = false;
  for (const EndPort& end : site.subnet().ports) {
    const auto rise =
        MarkCounts::between(find_in(*before, end.guid), find_in(*counters_, end.guid));
    if (!rise) continue;
    is_any_known = true;
    const PortRef port = fabric_.place_of(end);
    if (is_frequent(rise->notices, readings)) {
      set_while_sending(readings, port, port, &PortSample::is_slowed);
    }
    if (is_frequent(rise->marked_packets, readings)) {
      set_while_sending(readings, port, peer_of(fabric_.routed().topology, port),
                        &PortSample::has_marks);
    }
  }
  if (!is_any_known) failure_ = "ibdiagnet's counters were cleared, or are of another fabric";
  return is_any_known;
}

}  // namespace ibccsweep
