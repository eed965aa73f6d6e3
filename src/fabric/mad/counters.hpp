#pragma once

#include <map>
#include <optional>
#include <set>

#include "cc/congestion_log.hpp"
#include "fabric/mad/subnet.hpp"

// Performance counters are only read, and never reset, because other tools depend on them too.
namespace ibccsweep {

/// A counter's value; nothing if it could not be read, or is stuck at its maximum.
using Count = std::optional<std::uint64_t>;

/// PortXmitWait sticks at this value on a port that lacks the 64-bit counter.
inline constexpr std::uint64_t kSaturatedWait = 0xffffffff;

struct PortCounters {
  Count xmit_wait;  ///< ticks with data to send and no credit to send it
  Count xmit_bytes;
  Count xmit_discards;
  Count link_downs;
  bool wait_is_saturated = false;
  Clock::time_point read_at;

  /// Returns how much each counter rose. One that fell has been reset, so its change is unknown.
  [[nodiscard]] PortCounters since(const PortCounters& before) const;
};

using FabricCounters = std::map<CableEnd, PortCounters>;

/// The change at each cable end of `now`.
FabricCounters changes_between(const FabricCounters& before, const FabricCounters& now);

/// Reads the counters of every cabled port, each in the widest form that the port has.
///
/// A switch that can sum its ports' counters is asked for those sums first. It is *idle* if they
/// show no wait, discard or link failure since its ports were last read, and no more bytes than
/// management takes. Then those readings still hold, and its ports are not asked.
class CounterReader {
 public:
  /// Whether the last readings also serve for the adapters on an idle switch.
  enum class Adapters : std::uint8_t { always_ask, trust_idle_switch };

  const FabricCounters& read(const MadPort& port, const Subnet& subnet,
                             Adapters adapters = Adapters::always_ask);

  /// Whether the last `read` took the switch or adapter to have been idle.
  [[nodiscard]] bool was_idle(const EndPort& end) const { return idle_.contains(end.guid); }

 private:
  struct Abilities {
    bool sums_ports = false;
    bool wide_data = false;
    bool wide_errors = false;
    bool counts_waits = true;
  };
  /// A Query names a cabled port by the end port that answers for it, and by its number.
  using Query = std::pair<const EndPort*, unsigned>;

  void learn_abilities(const MadPort& port, const Subnet& subnet);
  void find_idle(const MadPort& port, const Subnet& subnet, Adapters adapters);
  std::vector<PortCounters> ask(const MadPort& port, std::span<const Query> queries);

  std::map<Guid, Abilities> abilities_;
  /// Their wait counters are near the end of 32 bits. A long watch can outlast a firmware update,
  /// so they are asked again whether they have wider ones.
  std::set<Guid> running_out_;
  std::map<Guid, PortCounters> sums_;  ///< of each switch, just before its ports were last read
  std::set<Guid> idle_;
  FabricCounters readings_;
};

/// What each port has logged since its log was last read, or nothing if it gave no log. A device
/// starts anew by itself on every read.
std::vector<std::optional<CongestionLog>> read_congestion_logs(const MadPort& port,
                                                               std::span<const EndPort> ports);

/// What one port sent during a trial.
struct PortActivity {
  std::string from;
  std::string to;
  std::uint64_t xmit_wait = 0;  ///< kSaturatedWait if its counter is stuck there
  std::uint64_t xmit_bytes = 0;
  std::uint64_t xmit_discards = 0;
};

}  // namespace ibccsweep
