#pragma once

#include <map>

#include "fabric/emulator/cc_agent.hpp"
#include "support/time.hpp"

namespace ibccsweep {

/// Adds to an emulated switch or adapter port what ibsim lacks: a CC agent and, on request, the
/// faults and limits of real devices.
struct EmulatedDevice {
  /// The queue pair that a device redirects its CC MADs to.
  static constexpr std::uint32_t kRedirectedQueuePair = 0x40;

  /// How a request arrived.
  struct Arrival {
    Lid lid{};
    std::uint32_t queue_pair = 0;
    std::size_t waiting = 0;  ///< the sender's earlier requests to this LID that had no answer yet
  };

  /// What becomes of a request: with neither member, it is dropped.
  struct Handling {
    std::optional<Mad> answer;
    bool is_for_ibsim = false;
  };

  /// The 64-bit counters that ibsim lacks.
  struct WideCounters {
    std::uint64_t xmit_wait = 0;
    std::uint64_t xmit_discards = 0;
    std::uint64_t link_downs = 0;
    std::uint64_t xmit_bytes = 0;  ///< beside those of the MADs, which ibsim counts
  };

  /// How fast a port's counters rise.
  struct Load {
    double bytes_per_second = 0;
    double wait_ticks_per_second = 0;
    Clock::time_point since = Clock::now();
  };

  CcAgent cc;
  unsigned busy_answers = 0;  ///< how many CC and performance MADs it will yet answer with "busy"
  bool redirects = false;
  std::optional<std::size_t> queue_length;  ///< it drops CC and performance MADs beyond these
  std::uint64_t m_key = 0;
  bool has_wide_counters = false;
  std::map<unsigned, WideCounters> wide_counters;  ///< by port number

  std::map<unsigned, Load> loads;

  /// Keeps what the port's earlier load has added to its counters.
  void set_load(unsigned port, Load load);

  /// Returns the counters of one port, or the sums over all ports if `selected` is 255.
  [[nodiscard]] WideCounters counters_now(unsigned selected) const;

  Handling handle(const Mad& request, const Arrival& arrival);
  /// Adds the 64-bit counters to an answer of ibsim's.
  void amend(Mad& answer) const;
};

struct EmulatedDevices {
  std::map<Guid, EmulatedDevice> by_port;
  /// Whether any device needs to see subnet and performance MADs, which doubles their cost.
  bool see_all_mads = false;
};

}  // namespace ibccsweep
