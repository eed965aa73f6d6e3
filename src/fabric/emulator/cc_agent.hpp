#pragma once

#include <memory>

#include "cc/congestion_log.hpp"
#include "cc/emulated_settings.hpp"
#include "support/time.hpp"
#include "topology/topology.hpp"

namespace ibccsweep {

/// The congestion control agent of one emulated switch or adapter port. It handles the key, the log
/// and the faults, and passes all other attributes to the mechanisms.
class CcAgent {
 public:
  enum class Behaviour : std::uint8_t { answering, refusing, silent };

  explicit CcAgent(const Node& node);

  /// Returns nothing if the device stays silent, as it does when muted or given a wrong key.
  std::optional<Mad> answer(const Mad& request);

  void set_behaviour(Behaviour behaviour) { behaviour_ = behaviour; }

  /// Makes the agent refuse every Set with `status`. A status of 0 lets it accept them again.
  void refuse_sets(unsigned status) { set_status_ = status; }

  /// From now on it ignores every MAD without this key.
  void require_key(std::uint64_t key) { key_ = {key, true}; }

  [[nodiscard]] std::uint64_t key() const { return key_.value; }
  void log_events(unsigned count);
  /// From now on, a port logs that many events in a second.
  void set_event_rate(unsigned port, double per_second);
  void stop_events();

  /// Forgets its settings, as a device does when it restarts.
  void reset();

  /// Carries out a console command that belongs to a mechanism. False if none knows it.
  bool obey(std::string_view verb, const EmulatedSettings::Argument& argument);

 private:
  void log_events_so_far();
  Mad answer_key_info(const Mad& request);
  Mad answer_read_only(const Mad& request);

  bool is_switch_;
  Behaviour behaviour_;
  unsigned set_status_ = 0;
  double events_ = 0;
  PortMask ports_with_events_;
  std::map<unsigned, double> event_rates_;  ///< by port
  Clock::time_point logged_until_;
  std::vector<std::unique_ptr<EmulatedSettings>> settings_;  ///< by mechanism

  struct Key {
    std::uint64_t value = 0;
    bool protects_reads = false;
    unsigned lease = 0;
    unsigned violations = 0;
  } key_;
};

}  // namespace ibccsweep
