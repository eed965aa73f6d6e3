#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "campaign/definition.hpp"
#include "campaign/goals.hpp"
#include "campaign/site.hpp"
#include "campaign/slot.hpp"
#include "campaign/workload.hpp"
#include "cc/registry/registry.hpp"

namespace ibccsweep {

enum class SearchMethod : std::uint8_t { grid, random, adaptive };

inline constexpr Choices<SearchMethod, 3> kSearchMethods{{"grid", "random", "adaptive"}};

/// A campaign's `search`, as it is written.
struct Search {
  SearchMethod method = SearchMethod::grid;
  std::optional<std::uint64_t> budget;
  std::uint64_t seed = 1;

  struct Confirmation {
    unsigned leaders = 0;
    unsigned rounds = 0;
  };
  std::optional<Confirmation> confirm;
  std::optional<std::uint64_t> baseline_every;
  /// Whether a trial ends as soon as a workload shows that its point cannot win.
  bool drops_early = false;
  /// With `drops_early`, an adaptive search drops a point once this many feasible ones are as good.
  std::uint64_t contenders = 10;
};

/// What a campaign says about which trials to run.
struct SchedulePlan {
  std::optional<Expression> where;
  unsigned repeats = 1;
  std::vector<Baseline> baselines{Baseline::cc_off};
  Search search;
};

enum class Hook : std::uint8_t { before_trial, after_trial, on_failure, on_finish, guard };

inline constexpr Choices<Hook, 5> kHooks{
    {"before_trial", "after_trial", "on_failure", "on_finish", "guard"}};

/// The parts of a site that may hold a campaign's placeholders.
struct SiteTemplates {
  Environment launcher_environment;
  Arguments modules;
  std::optional<Template> traffic_program;
  Arguments verify;
};

/// A campaign file with its site and base file, all checked. docs/campaigns.md describes each key.
struct Campaign {
  std::string name;
  Source source;
  Source site_source;  ///< null if the site is written in place, or absent
  std::optional<Site> site;
  SiteTemplates site_templates;

  const Mechanism* mechanism = nullptr;  ///< never null in a campaign that has been loaded
  SweepPlan sweep;
  std::vector<Workload> workloads;
  SchedulePlan schedule;
  Goals goals;
  std::map<Hook, Arguments> hooks;

  Definition definition;
  /// Where the keys of `definition`, and the maps and lists above them, are written.
  std::map<std::string, Location> places;

  [[nodiscard]] Path directory() const { return source->absolute_directory(); }
  [[nodiscard]] Path site_directory() const {
    return site_source ? site_source->absolute_directory() : directory();
  }
  /// Throws InputError if the campaign names no site.
  [[nodiscard]] const Site& required_site() const;
  /// What the subnet manager must be given for a point or a baseline.
  [[nodiscard]] Setup setup(const Slot& slot) const;

  /// The files that each point has beside its config, as the first point has them.
  [[nodiscard]] SideFiles side_files() const;
  /// How ports are read back by MADs; null if the mechanism cannot be, or the site says not to.
  [[nodiscard]] const PortProtocol* protocol() const;
  /// What a read-back cannot confirm of the first point or of the `current` baseline.
  [[nodiscard]] std::vector<Gap> gaps() const;
  /// The switches of the topology that mark no packets in the model, whatever their settings are.
  [[nodiscard]] std::vector<std::size_t> unmarking_switches(const Assumptions& model) const;

  /// Whether anything checks that the fabric holds a trial's settings.
  [[nodiscard]] bool is_verifiable() const;

  /// The placeholders of the first point, for checks before any trial.
  [[nodiscard]] Lookup sample_placeholders() const;
  /// The metrics of the workloads and the fabric. A parser's are left out, because their names
  /// depend on the output.
  [[nodiscard]] Strings metric_names() const;
  /// Whether it has flows, and they go through the packet model.
  [[nodiscard]] bool simulates() const;
  /// Whether the model leaves any switch of any workload unable to mark.
  [[nodiscard]] bool has_unmarking_switches() const;

  /// Whether the workload starts processes through the site's launcher.
  [[nodiscard]] bool launches(const Workload& workload) const;
  /// Where a workload that is launched or simulated may run; none if that is up to the launcher.
  [[nodiscard]] Strings hosts_of(const Workload& workload) const;
  /// The site's hosts and the storage servers in use, or else the hosts that the workloads name.
  [[nodiscard]] Strings test_hosts() const;
  /// How long a workload takes, in simulated time if it is simulated; nothing if it does not say.
  [[nodiscard]] std::optional<Seconds> length_of(const Workload& workload) const;

  /// The place of `key`, which may be a parameter, or else of the file.
  [[nodiscard]] Location place(const std::string& key) const;
};

/// The metrics that a hardware fabric's counters give in every trial.
namespace fabric_metric {
inline constexpr const char* kWait = "fabric_xmit_wait";
inline constexpr const char* kBytes = "fabric_xmit_bytes";
inline constexpr const char* kDiscards = "fabric_xmit_discards";
inline constexpr const char* kOtherWait = "fabric_other_xmit_wait";
inline constexpr const char* kOtherBytes = "fabric_other_xmit_bytes";
inline constexpr const char* kSwitchEvents = "fabric_switch_events";
inline constexpr const char* kAdapterEvents = "fabric_adapter_events";
inline constexpr const char* kUncounted = "fabric_uncounted_ports";
inline constexpr const char* kMarkedPackets = "fabric_marked_packets";
inline constexpr const char* kNotices = "fabric_notice_packets";
inline constexpr const char* kActed = "fabric_cc_acted";
inline constexpr std::array kAll{kWait,          kBytes,        kDiscards,      kOtherWait,
                                 kOtherBytes,    kSwitchEvents, kAdapterEvents, kUncounted,
                                 kMarkedPackets, kNotices,      kActed};
}  // namespace fabric_metric

/// What was repaired in the base file, and the settings that are valid but can do nothing.
Strings campaign_warnings(const Campaign& campaign);

}  // namespace ibccsweep
