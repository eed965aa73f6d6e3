#pragma once

#include <memory>
#include <vector>

#include "results/index/results.hpp"
#include "results/index/trial.hpp"
#include "support/process/job_registry.hpp"
#include "sweep/checks/crossing.hpp"
#include "workload/simulator.hpp"
#include "workload/tasks.hpp"

namespace ibccsweep {

/// The fabric was not, or did not stay, as the trial needs it.
class Untrusted : public Error {
 public:
  explicit Untrusted(const std::string& reason, std::vector<Mismatch> found = {})
      : Error(reason),
        mismatches(std::make_shared<const std::vector<Mismatch>>(std::move(found))) {}

  std::shared_ptr<const std::vector<Mismatch>> mismatches;
};

/// The fabric on which trials take place. This base class sets no devices and reads none back, so
/// by itself it serves a `model` fabric whose workloads are all commands.
class Testbed {
 public:
  explicit Testbed(const Campaign& campaign) : campaign_(campaign) {}
  Testbed(const Testbed&) = delete;
  Testbed& operator=(const Testbed&) = delete;
  virtual ~Testbed() = default;

  // These are called once, in this order, before the first trial.

  /// What a run will change, for the user to agree to. Asked only of a fabric that needs a restore.
  [[nodiscard]] virtual std::string announcement() const { return {}; }

  /// Prepares and checks the fabric, without changing a CC setting or a file of the site. Throws
  /// InputError if the fabric is not fit for the campaign.
  virtual void prepare(const Launcher& /*launcher*/, JobRegistry& /*jobs*/) {}

  /// Begins to change the fabric. From here on, Fabric::restore must be called, after this object
  /// has gone.
  virtual void open(const Path& /*results*/, JobRegistry& /*jobs*/) {}

  // These may be called at any time.

  /// Returns the kind of fabric that trials are labelled with.
  [[nodiscard]] virtual FabricKind kind() const { return FabricKind::model; }
  [[nodiscard]] virtual Facts facts() const;
  /// Returns the environment with which a local command reaches the fabric.
  [[nodiscard]] virtual EnvironmentChanges attachment() const { return {}; }
  /// The map is valid until the next call of `apply` or `confirm`.
  [[nodiscard]] virtual FabricMap map() const;
  /// The CC parameters on which all ports agreed at the start, with those of each SL.
  [[nodiscard]] virtual Values current_values() const;
  /// How long a restore may take.
  [[nodiscard]] virtual Seconds time_to_restore() const { return Seconds(0); }
  /// The end of OpenSM's log, if we have it, for explaining a trial that went wrong.
  [[nodiscard]] virtual std::string manager_log() const { return {}; }

  /// Returns how many coming slots the testbed wants to be told of in advance, by `expect`.
  [[nodiscard]] virtual std::size_t lookahead() const { return 0; }
  virtual void expect(const Slot& /*slot*/) {}

  // These are called for each trial, in this order.

  /// Returns once every port holds the setup. Throws Untrusted.
  virtual void apply(const Setup& /*setup*/, Trial& /*trial*/) {}
  /// Starts measuring, just before the workloads.
  virtual void watch() {}
  /// Simulates the flows of one workload and of those alongside it, if the campaign `simulates`.
  [[nodiscard]] virtual SimulatedFlows simulate(const Slot& /*slot*/,
                                                const std::string& /*foreground*/) {
    return {};
  }
  /// Checks after the workloads that nothing changed, reads the counters, and sets `verified`.
  /// Throws Untrusted.
  virtual void confirm(Trial& /*trial*/) {}
  /// What each host sent between `watch` and `confirm`. Null unless the fabric carries real data.
  [[nodiscard]] virtual PortBytes bytes_sent() const { return nullptr; }

 protected:
  [[nodiscard]] const Campaign& campaign() const { return campaign_; }
  /// Returns the CC settings that the base file gives.
  [[nodiscard]] CcConfig base_cc() const {
    return campaign_.mechanism->writer.configure_as(campaign_.sweep.base, campaign_.sweep.basis);
  }

 private:
  const Campaign& campaign_;
};

/// Turns any failure of the fabric or its manager into a reason not to trust the trial.
template <typename Action>
void or_untrusted(std::string_view prefix, Action action) {
  try {
    action();
  } catch (const Untrusted& fault) {
    throw Untrusted(fmt::format("{}{}", prefix, fault.what()), *fault.mismatches);
  } catch (const Error& error) {
    throw Untrusted(fmt::format("{}{}", prefix, error.what()));
  }
}

/// Logs a warning and adds it to the trial's notes, unless the trial has it already.
void note_warning(Trial& trial, const std::string& text);

/// What `{{name}}` stands for. `trial` may be null, which leaves all that it would give empty.
Lookup placeholders(const Campaign& campaign, const Path& results, const Trial* trial);

}  // namespace ibccsweep
