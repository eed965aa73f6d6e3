#pragma once

#include <memory>
#include <set>

#include "cc/emulated_settings.hpp"
#include "cc/parameter.hpp"
#include "cc/port_protocol.hpp"
#include "cc/tuning_space.hpp"
#include "model/congestion_control.hpp"
#include "topology/generation.hpp"

namespace ibccsweep {

/// The CC of a point or a baseline, as a mechanism renders it.
struct CcConfig {
  Options options;
  /// Nothing if ports are not to be given any settings, or these cannot be read back.
  std::optional<ExpectedState> expected;
  SideFiles files;
};

/// All that a point or a baseline needs of the subnet manager. Trials, `generate` and `best --conf`
/// make their configs from this.
struct Setup {
  CcConfig cc;
  Options other_options;  ///< a change in these, or in the next, takes a restart
  SideFiles other_files;

  /// Takes the other options from the `opensm_` parameters.
  static Setup of(CcConfig cc, const Values& parameters, SideFiles files);

  [[nodiscard]] SideFiles files() const;
  /// The changes to the base file, but for the options that name the files.
  [[nodiscard]] Options options() const;
};

// A mechanism is made of the parts below, each of which serves one kind of caller. A function that
// a mechanism leaves out does nothing, or is null where that is said.

/// Turns parameters into OpenSM's options and files, for trials, `generate` and `deploy`.
struct ConfigWriter {
  /// A point as `generate` writes it.
  struct Generated {
    CcConfig config;
    std::optional<std::string> index_lines;  ///< Without them, the index lists the axes.
  };

  /// Sets every field, so that nothing of an earlier trial survives on the fabric.
  CcConfig (*configure)(const Values& parameters, const Basis& basis) = nullptr;
  CcConfig (*configure_off)() = nullptr;
  /// What OpenSM gives a port that has just started, under the site's own config.
  CcConfig (*configure_as)(const ConfigFile& base, const Basis& basis) = nullptr;
  /// Null if `generate` writes the same as a trial does.
  Generated (*generate)(const Values& parameters, const Basis& basis) = nullptr;
  /// Null if the dialect's own option decides whether a config turns this CC on.
  bool (*is_on)(const ConfigFile& config) = nullptr;
  /// An option that a config must have if it turns this CC on, and whose lack shows it cut off.
  std::string_view required_option;
};

/// Completes and checks a campaign as it is loaded and started.
struct CampaignRules {
  /// An SL that a campaign's traffic uses.
  struct UsedLevel {
    unsigned level = 0;
    std::string by;  ///< This ends a sentence, as in "the flows w.victim send on it".
  };
  /// Parameters whose values do not go together.
  struct Conflict {
    std::string parameter;  ///< the one that the error points at
    std::string text;
  };
  using PointCheck = std::function<std::optional<Conflict>(const Lookup& parameters)>;

  /// Gives the parameters that the campaign leaves out the values of the site's files. If it
  /// returns false, they take their defaults.
  bool (*inherit)(SweepPlan& plan) = [](auto&) { return false; };
  /// Is called once the plan has its templates. `in_traffic` names the placeholders in the
  /// campaign's workloads and launcher.
  void (*adapt_to_files)(SweepPlan& plan, const std::set<std::string>& in_traffic) = [](auto&,
                                                                                        auto&) {};
  /// Names the settings that are valid, but probably not meant.
  Strings (*warnings)(const SweepPlan& plan, std::span<const UsedLevel> used) = [](auto&, auto) {
    return Strings();
  };
  /// Returns null if any combination of valid values will do.
  PointCheck (*point_check)(const SweepPlan& plan) = [](auto&) { return PointCheck(); };
  /// Throws InputError for a plan that can be generated, but must not be run.
  void (*require_runnable)(const SweepPlan& plan) = [](auto&) {};
  /// Removes the other options and files that set CC, which a baseline must not have.
  void (*strip_for_baseline)(const SweepPlan& plan, Setup& setup) = [](auto&, auto&) {};
  /// Says what a run changes within each port, for the user to agree to.
  std::string (*describe_reach)(const SweepPlan& plan) = [](auto&) { return std::string(); };
};

/// Tells the adaptive search and `tune` where to look.
struct SearchGuide {
  /// What a search can know of a point before it has run.
  struct Traits {
    /// Points that act alike are close in these numbers. The first is the one that matters most.
    std::vector<double> features{0};
    bool is_inert = false;  ///< whether the point acts like CC off
  };

  Traits (*traits)(const Values& parameters, const Basis& basis) = [](auto&, auto&) {
    return Traits();
  };
  /// Null if `tune` cannot search this mechanism.
  TuningSpace (*tuning_space)(const TuningScale& scale) = nullptr;
};

/// Puts a fabric back where Sets alone cannot.
struct RestoreRules {
  /// What one port held when a run began.
  struct HeldState {
    std::string name;
    bool is_switch = false;
    PortState state;
  };

  /// The config under which the ports would hold these states again. Throws InputError if there is
  /// none. Only a mechanism whose protocol allows no Sets needs it.
  CcConfig (*configure_like)(std::span<const HeldState> ports) = nullptr;
  /// The options under which OpenSM makes the fabric as the site has it. Null if OpenSM should just
  /// leave CC alone.
  Options (*site_options)(const ConfigFile& base) = nullptr;
  /// The options that OpenSM must apply once before the site's config, which has `bytes`, goes
  /// back.
  Options (*undo_options)(std::string_view bytes) = [](auto) { return Options(); };
};

/// Stands for the hardware in the emulator and the packet model. Each function may be null.
struct Imitation {
  /// Sends one MAD to an emulated port, and gives the answer.
  using Exchange = std::function<std::optional<Mad>(const Mad&)>;
  /// Sets one emulated port.
  using StandIn = std::function<void(const Node&, const Exchange&)>;
  /// What a port holds: a switch by its port 0, and an adapter by its port.
  using StateOf = std::function<const PortState&(PortRef)>;

  std::unique_ptr<EmulatedSettings> (*emulate)(const Node& node) = nullptr;
  /// Does what an OpenSM that cannot be had would do under `config`; or returns null if that would
  /// do nothing. Throws InputError.
  StandIn (*stand_in)(const ConfigFile& config) = nullptr;
  /// The states must outlive the result. An empty one is CC off.
  std::unique_ptr<model::CongestionControl> (*simulate)(StateOf state_of) = nullptr;
};

/// One way in which a fabric does congestion control. docs/architecture.md has the recipe for a new
/// one.
struct Mechanism {
  std::string_view name;                            ///< Journals store it, so it must never change.
  std::string_view label;                           ///< for messages, such as "the standard CC"
  const Dialect* dialect = &kUpstreamOpenSm;        ///< of the OpenSM that reads its options
  CcGeneration generation = CcGeneration::unknown;  ///< of the switches that do it
  /// The option that names its policy file, whose text is Basis::policy. Empty if it has none.
  std::string_view policy_option;
  std::span<const Parameter> parameters;
  /// Null if ports cannot be asked for its settings, so that only the site's `verify` checks them.
  const PortProtocol* protocol = nullptr;

  ConfigWriter writer;
  CampaignRules rules;
  SearchGuide search;
  RestoreRules restore;
  Imitation imitation;

  /// Gives a value to each parameter that the campaign has left out.
  void complete(SweepPlan& plan) const;
  [[nodiscard]] bool is_on(const ConfigFile& config) const {
    return writer.is_on != nullptr ? writer.is_on(config) : config.has_cc_on(*dialect);
  }
  [[nodiscard]] Options site_options(const ConfigFile& base) const {
    return restore.site_options != nullptr ? restore.site_options(base)
                                           : Options{hands_off(*dialect)};
  }
  /// Throws InputError if `tune` cannot search this mechanism.
  [[nodiscard]] TuningSpace tuning_space(const TuningScale& scale) const;
  [[nodiscard]] bool can_read_back() const { return protocol != nullptr; }
  [[nodiscard]] bool has_mark_counters() const {
    return can_read_back() && protocol->has_mark_counters();
  }
  /// Whether it can be read back, but only a subnet manager may set it.
  [[nodiscard]] bool is_set_by_manager_only() const {
    return can_read_back() && !protocol->allows_sets();
  }
  [[nodiscard]] bool has_policy_file() const { return !policy_option.empty(); }
  [[nodiscard]] SideFile policy_file() const { return {std::string(policy_option)}; }
  /// The policy file that OpenSM reads for it under `config`, if there is one.
  [[nodiscard]] std::optional<Path> policy_named_by(const ConfigFile& config) const {
    return file_named_by(config, policy_option);
  }
  /// Throws InputError if `opensm`, which may be null for an unknown one, would ignore its options.
  void require_dialect(const Dialect* opensm) const;
  /// What the parameters read on a fabric that holds `config`; none if that cannot be told.
  [[nodiscard]] Values values_under(const CcConfig& config) const;
};

}  // namespace ibccsweep
