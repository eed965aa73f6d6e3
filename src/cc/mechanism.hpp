#pragma once

#include <memory>
#include <set>

#include "cc/emulated_settings.hpp"
#include "cc/parameter.hpp"
#include "cc/setup.hpp"
#include "cc/tuning_space.hpp"
#include "model/congestion_control.hpp"
#include "topology/generation.hpp"

namespace ibccsweep {

/// One way in which a fabric does congestion control. It owns its parameters, how they are written
/// for the subnet manager, how they are read back and saved, what the emulator's ports answer, and
/// how the model's switches mark and its senders slow down. It has no state of its own.
///
/// docs/architecture.md has the recipe for a new one.
class Mechanism {
 public:
  struct Identity {
    std::string_view name;                            ///< in journals, and so never to be changed
    std::string_view label;                           ///< in messages, such as "the standard CC"
    const Dialect* dialect = &kUpstreamOpenSm;        ///< of the OpenSM that reads its options
    CcGeneration generation = CcGeneration::unknown;  ///< of the switches that do it
    bool has_model = true;
    /// The option that names its policy file, whose text is Basis::policy. Empty if it has none.
    std::string_view policy_option;
  };

  /// An SL that a campaign's traffic uses.
  struct UsedLevel {
    unsigned level = 0;
    std::string by;  ///< ends a sentence, such as "the flows w.victim send on it"
  };

  /// A point as `generate` writes it.
  struct Generated {
    CcConfig config;
    std::optional<std::string> index_lines;  ///< nothing to list the axes instead
  };

  /// What a search can know of a point before it has run.
  struct Traits {
    /// Numbers in which points that act alike are close. The first is the one that matters most.
    std::vector<double> features{0};
    bool is_inert = false;  ///< it acts like CC off
  };

  /// Parameters whose values do not go together.
  struct Conflict {
    std::string parameter;  ///< the one to point at
    std::string text;
  };
  using PointCheck = std::function<std::optional<Conflict>(const Lookup& parameters)>;

  /// What one port held when a run began.
  struct HeldState {
    std::string name;
    bool is_switch = false;
    PortState state;
  };

  /// Sends one MAD to an emulated port, and gives the answer.
  using Exchange = std::function<std::optional<Mad>(const Mad&)>;
  /// Sets one emulated port.
  using StandIn = std::function<void(const Node&, const Exchange&)>;

  /// What a port holds: a switch by its port 0, and an adapter by its port.
  using StateOf = std::function<const PortState&(PortRef)>;

  explicit Mechanism(Identity its_identity) : identity(its_identity) {}
  Mechanism(const Mechanism&) = delete;
  Mechanism& operator=(const Mechanism&) = delete;
  virtual ~Mechanism() = default;

  const Identity identity;

  // Parameters

  [[nodiscard]] virtual std::span<const Parameter> parameters() const = 0;
  /// Gives a value to each parameter that the campaign has left out; by default, its fallback.
  virtual void complete(SweepPlan& plan) const;

  /// Called once the plan has its templates, for a mechanism that takes settings from files.
  /// `in_traffic` names the placeholders in the campaign's workloads and launcher.
  virtual void adapt_to_files(SweepPlan& /*plan*/,
                              const std::set<std::string>& /*in_traffic*/) const {}
  /// Settings that are valid, but probably not meant.
  [[nodiscard]] virtual Strings warnings(const SweepPlan& /*plan*/,
                                         std::span<const UsedLevel> /*used*/) const {
    return {};
  }
  /// Null if any combination of valid values will do.
  [[nodiscard]] virtual PointCheck point_check(const SweepPlan& /*plan*/) const { return nullptr; }
  /// Throws InputError for a plan that can be generated, but must not be run.
  virtual void require_runnable(const SweepPlan& /*plan*/) const {}
  [[nodiscard]] virtual Traits traits(const Values& /*parameters*/, const Basis& /*basis*/) const {
    return {};
  }

  /// No axes if `tune` cannot search this mechanism.
  [[nodiscard]] virtual TuningSpace tuning_space(const TuningScale& /*scale*/) const { return {}; }

  // Rendering

  /// Sets everything, so that nothing of an earlier trial survives on the fabric.
  [[nodiscard]] virtual CcConfig configure(const Values& parameters, const Basis& basis) const = 0;
  /// Whether OpenSM turns this CC on under `config`.
  [[nodiscard]] virtual bool is_on(const ConfigFile& config) const {
    return config.has_cc_on(*identity.dialect);
  }
  /// The options without which `config` does not say in full what this CC is to do.
  [[nodiscard]] virtual Strings required_options(const ConfigFile& /*config*/) const {
    return {std::string(identity.dialect->cc_switch)};
  }
  /// CC really off.
  [[nodiscard]] virtual CcConfig configure_off() const = 0;
  /// What OpenSM gives a port that has just started, under the site's own config.
  [[nodiscard]] virtual CcConfig configure_as(const ConfigFile& base, const Basis& basis) const = 0;
  /// The config under which the ports would hold these states again, for a protocol that allows no
  /// Sets. Throws InputError if there is none.
  [[nodiscard]] virtual CcConfig configure_like(std::span<const HeldState> /*ports*/) const {
    throw std::logic_error("its ports are written by Sets");
  }
  /// Under these options, OpenSM leaves or makes the fabric as the site has it.
  [[nodiscard]] virtual Options site_options(const ConfigFile& /*base*/) const {
    return {hands_off(*identity.dialect)};
  }
  /// Options that OpenSM must apply once before the site's config, which has `bytes`, goes back.
  [[nodiscard]] virtual Options undo_options(std::string_view /*bytes*/) const { return {}; }
  [[nodiscard]] virtual Generated generate(const Values& parameters, const Basis& basis) const {
    return {configure(parameters, basis)};
  }
  /// Removes the other options and files that set CC, which a baseline must not have.
  virtual void strip_for_baseline(const SweepPlan& /*plan*/, Setup& /*setup*/) const {}
  /// A line on what a run changes within each port, for the user to agree to; or empty.
  [[nodiscard]] virtual std::string describe_reach(const SweepPlan& /*plan*/) const { return {}; }

  // Ports, real and not

  /// Null if its settings cannot be read from a port, so that only the site's `verify` can check
  /// them.
  [[nodiscard]] virtual const PortProtocol* protocol() const = 0;
  /// Null if an emulated port has nothing to answer for it.
  [[nodiscard]] virtual std::unique_ptr<EmulatedSettings> emulate(const Node& node) const = 0;
  /// On the emulator, does what a subnet manager that cannot be had would do under `config`. Null
  /// if upstream's OpenSM needs no help. Throws InputError.
  [[nodiscard]] virtual StandIn stand_in(const ConfigFile& /*config*/) const { return nullptr; }
  /// Only if `identity.has_model`. The states must outlive the result; an empty one is CC off.
  [[nodiscard]] virtual std::unique_ptr<model::CongestionControl> simulate(
      StateOf state_of) const = 0;

  [[nodiscard]] bool can_read_back() const { return protocol() != nullptr; }
  /// Whether it can be read back, but only a subnet manager may set it.
  [[nodiscard]] bool is_set_by_manager_only() const {
    return can_read_back() && !protocol()->allows_sets();
  }
  /// Throws InputError if a config for that OpenSM would ignore this mechanism's options.
  void require_dialect(const Dialect* dialect) const;
  [[nodiscard]] bool has_policy_file() const { return !identity.policy_option.empty(); }
  /// The policy file that OpenSM reads for it under `config`, if there is one.
  [[nodiscard]] std::optional<Path> policy_named_by(const ConfigFile& config) const {
    return file_named_by(config, identity.policy_option);
  }
  [[nodiscard]] SideFile policy_file() const { return {std::string(identity.policy_option)}; }

  /// What the parameters read on a fabric that holds `config`; none if that cannot be told.
  [[nodiscard]] Values values_under(const CcConfig& config) const;
};

}  // namespace ibccsweep
