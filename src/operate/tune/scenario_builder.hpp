#pragma once

#include "operate/scenario.hpp"
#include "operate/tune/job_mix.hpp"

namespace ibccsweep::tuning {

/// Puts traffic on the hosts of one fabric, as scenarios.
class ScenarioBuilder {
 public:
  /// What is taken for granted of the devices.
  struct Devices {
    Assumptions model;
    std::vector<Guess> guesses;  ///< the ways in which `model` may be wrong
    double slowness = 1;         ///< as in TuningSpace
    unsigned storage_level = 0;  ///< the SL that storage has today
  };

  ScenarioBuilder(const HostRoles& roles, const Topology& topology, const Routes& routes,
                  Devices devices)
      : roles_(roles), topology_(topology), routes_(routes), devices_(std::move(devices)) {}

  [[nodiscard]] const Devices& devices() const { return devices_; }
  [[nodiscard]] ScenarioBuilder with(Devices devices) const {
    return {roles_, topology_, routes_, std::move(devices)};
  }
  [[nodiscard]] JobMixSource mixes(std::uint64_t seed) const {
    return {seed, roles_.host_count(), devices_.guesses};
  }

  /// Hotspots of several kinds, whose victims are targets. There are none if no flow can be a
  /// victim.
  [[nodiscard]] std::vector<Scenario> hotspots() const;
  /// The hotspots, and jobs that a remedy must not slow.
  [[nodiscard]] std::vector<Scenario> built_in() const;
  /// Jobs shrink to fit the fabric. The scenario has no flows if none is left.
  [[nodiscard]] Scenario from_mix(const JobMix& mix, const std::string& name) const;

 private:
  /// What sets one hotspot apart from the usual.
  struct HotspotShape {
    unsigned queue_pairs = 1;
    Guess guess = Guess::none;
    bool is_brief = false;
  };

  [[nodiscard]] HostChooser chooser(std::uint64_t seed) const {
    return {roles_, topology_, routes_, devices_.model.routing, seed};
  }
  [[nodiscard]] Scenario empty_scenario(std::string name, Guess guess) const;
  [[nodiscard]] Scenario hotspot(const HostChooser::Hotspot& spot, const HotspotShape& shape) const;
  [[nodiscard]] Scenario hotspot_from(const JobMix& mix, const std::string& name) const;
  /// Counts the steps of a ring that share a link with the checkpoint.
  [[nodiscard]] std::size_t steps_beside(const FlowGroup& ring, const FlowGroup& checkpoint) const;
  [[nodiscard]] std::optional<Scenario> job_beside_checkpoint() const;
  [[nodiscard]] std::vector<HostGroup> deal_hosts(const JobMix& mix) const;
  [[nodiscard]] FlowGroup group_of(const Job& job, const HostGroup& hosts,
                                   std::uint64_t seed) const;
  void add_job(Scenario& scenario, const Job& job, const HostGroup& hosts,
               std::uint64_t seed) const;

  const HostRoles& roles_;
  const Topology& topology_;
  const Routes& routes_;
  Devices devices_;
};

}  // namespace ibccsweep::tuning
