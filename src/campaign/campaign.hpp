#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "campaign/site.hpp"
#include "campaign/space.hpp"
#include "campaign/workload.hpp"
#include "cc/parameter.hpp"
#include "opensm/config_file.hpp"
#include "opensm/side_file.hpp"
#include "support/expression.hpp"

namespace ibccsweep {

enum class Baseline : std::uint8_t { cc_off, current };
enum class SearchMethod : std::uint8_t { grid, random, adaptive };
enum class Hook : std::uint8_t { before_trial, after_trial, on_failure, on_finish, guard };
/// Where a fixed parameter got its value.
enum class Origin : std::uint8_t { campaign, base_file, fallback };

inline constexpr Choices<Baseline, 2> kBaselines{{"cc-off", "current"}};
inline constexpr Choices<SearchMethod, 3> kSearchMethods{{"grid", "random", "adaptive"}};
inline constexpr Choices<Hook, 5> kHooks{
    {"before_trial", "after_trial", "on_failure", "on_finish", "guard"}};
inline constexpr Choices<Origin, 3> kOrigins{{"campaign", "base file", "default"}};

inline constexpr std::string_view kBaselinePrefix = "baseline_";

struct Objective {
  Expression score;
  bool maximize = true;
  std::vector<Expression> constraints;
};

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
};

/// Everything that decides what a trial measures, by dotted key, such as
/// `workloads.seen.timeout`. Comments, layout and the places of files do not show in it.
using Definition = std::map<std::string, std::string>;

/// Keys of a Definition that hold a template start so, and go on with its target.
inline constexpr std::string_view kTemplatePrefix = "site.template for ";

/// The templates of `definition`, filled in.
SideFiles render_files(const Definition& definition, const Values& parameters);

/// A campaign file with its site and base file, all checked. docs/campaigns.md describes each key.
struct Campaign {
  std::string name;
  Source source;
  Source site_source;  ///< null if the site is written in place, or absent
  std::optional<Site> site;
  Environment launcher_environment;
  Arguments modules;
  std::optional<Template> traffic_program;

  Arguments verify;

  Dialect dialect = Dialect::upstream;
  /// NVIDIA's OpenSM sets CC from its policy, and the campaign has no CC parameters.
  bool by_policy = false;
  SideFiles templates;  ///< with their placeholders
  ConfigFile base;
  std::optional<Path> base_path;  ///< nothing if there is none, or it could not be read

  Values fixed;  ///< every parameter that is not an axis
  std::map<std::string, Origin> origins;
  TableSet tables;
  Space space;
  std::optional<Expression> where;

  std::vector<Workload> workloads;
  unsigned repeats = 1;
  std::vector<Baseline> baselines{Baseline::cc_off};
  Search search;
  std::map<Hook, Arguments> hooks;

  /// Short names of flow metrics, such as `victim_gbps`, and what they stand for.
  std::map<std::string, std::string> aliases;
  std::optional<Objective> objective;
  std::vector<Expression> expectations;

  Definition definition;
  /// Where the keys of `definition`, the maps and lists above them, and each parameter are written.
  std::map<std::string, Location> places;

  [[nodiscard]] Path directory() const { return source->absolute_directory(); }
  [[nodiscard]] Path site_directory() const {
    return site_source ? site_source->absolute_directory() : directory();
  }
  /// Whether the site's live config cannot be read here, so that `base` says nothing of it.
  [[nodiscard]] bool base_is_unread() const {
    return site && site->subnet_manager.base_config && !base_path;
  }
  /// Throws InputError if there is none.
  [[nodiscard]] const Site& required_site() const;
  [[nodiscard]] Strings parameter_names() const;
  /// Every parameter, given the value of each axis.
  [[nodiscard]] Values parameters(Values axes) const;
  /// Nothing if CC is set `by_policy`.
  [[nodiscard]] std::optional<Settings> settings(const Values& axes) const;
  /// The placeholders of the first point, for checks before any trial.
  [[nodiscard]] Lookup sample_placeholders() const;
  /// What a parameter may hold: its axis, or its one fixed value.
  [[nodiscard]] std::vector<Value> values_of(const std::string& parameter) const;
  /// Its workloads' metrics and the fabric's, but for a parser's, whose names depend on the output.
  [[nodiscard]] Strings metric_names() const;
  /// Whether a score or an expectation refers to a baseline's metrics.
  [[nodiscard]] bool uses_baseline() const;
  /// Whether it has flows, and they go through the packet model.
  [[nodiscard]] bool simulates() const;
  /// Whether the workload starts processes through the site's launcher.
  [[nodiscard]] bool launches(const Workload& workload) const;
  /// Where a workload that is launched or simulated may run; none if that is up to the launcher.
  [[nodiscard]] Strings hosts_of(const Workload& workload) const;
  /// The site's hosts, or else those that the workloads name.
  [[nodiscard]] Strings test_hosts() const;
  /// The place of `key`, or else of the file.
  [[nodiscard]] Location place(const std::string& key) const;
};

/// The `opensm_` parameters among `parameters`, as options of opensm.conf.
Options opensm_options(const Values& parameters);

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
inline constexpr std::array kAll{kWait,       kBytes,        kDiscards,      kOtherWait,
                                 kOtherBytes, kSwitchEvents, kAdapterEvents, kUncounted};
}  // namespace fabric_metric

}  // namespace ibccsweep
