#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "results/index/results.hpp"
#include "results/index/trial.hpp"
#include "support/process/job_registry.hpp"
#include "sweep/checks/crossing.hpp"
#include "workload/context.hpp"
#include "workload/simulator.hpp"

namespace ibccsweep {

/// The fabric was not, or did not stay, as the trial needs it.
class Untrusted : public Error {
 public:
  explicit Untrusted(const std::string& reason, std::vector<Mismatch> found = {})
      : Error(reason),
        mismatches(std::make_shared<const std::vector<Mismatch>>(std::move(found))) {}

  std::shared_ptr<const std::vector<Mismatch>> mismatches;
};

/// Where trials take place. This base has no devices to set and none to read back, which is a
/// `model` fabric with commands alone.
class Testbed {
 public:
  explicit Testbed(const Campaign& campaign) : campaign_(campaign) {}
  Testbed(const Testbed&) = delete;
  Testbed& operator=(const Testbed&) = delete;
  virtual ~Testbed() = default;

  // Once, in this order, before the first trial.

  /// What a run will change, for the user to agree to. Asked only of a fabric that needs a restore.
  [[nodiscard]] virtual std::string announcement() const { return {}; }

  /// Makes ready and checks. It changes no CC setting, and nothing of the site's. Throws InputError
  /// if the fabric is not fit for the campaign.
  virtual void prepare(const Launcher& /*launcher*/, JobRegistry& /*jobs*/) {}

  /// Begins to change the fabric. From here on, Fabric::restore must be called, after this object
  /// has gone.
  virtual void open(const Path& /*results*/, JobRegistry& /*jobs*/) {}

  // At any time.

  /// What trials are labelled with.
  [[nodiscard]] virtual FabricKind kind() const { return FabricKind::model; }
  [[nodiscard]] virtual Facts facts() const;
  /// Leads a local command to the fabric.
  [[nodiscard]] virtual EnvironmentChanges attachment() const { return {}; }
  /// Good until the next call of `apply` or `confirm`.
  [[nodiscard]] virtual FabricMap map() const;
  /// The CC parameters on which all ports agreed at the start, with those of each SL.
  [[nodiscard]] virtual Values current_values() const;
  /// How long a restore may take.
  [[nodiscard]] virtual Seconds time_to_restore() const { return Seconds(0); }
  /// The end of OpenSM's log, if we have it, for explaining a trial that went wrong.
  [[nodiscard]] virtual std::string manager_log() const { return {}; }

  /// How many slots it would like to hear of, by `expect`, before their turn.
  [[nodiscard]] virtual std::size_t lookahead() const { return 0; }
  virtual void expect(const Slot& /*slot*/) {}

  // For each trial, in this order.

  /// Returns once every port holds the setup. Throws Untrusted.
  virtual void apply(const Setup& /*setup*/, Trial& /*trial*/) {}
  /// Just before the workloads.
  virtual void watch() {}
  /// In place of the real flows of one workload and those alongside it, where the campaign
  /// `simulates`.
  [[nodiscard]] virtual SimulatedFlows simulate(const Slot& /*slot*/,
                                                const std::string& /*foreground*/) {
    return {};
  }
  /// Just after them: checks that nothing changed, reads the counters, and sets `verified`.
  /// Throws Untrusted.
  virtual void confirm(Trial& /*trial*/) {}
  /// What each host sent between `watch` and `confirm`. Null unless the fabric carries real data.
  [[nodiscard]] virtual PortBytes bytes_sent() const { return nullptr; }

 protected:
  [[nodiscard]] const Campaign& campaign() const { return campaign_; }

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

/// What `{{name}}` stands for. `trial` may be null, which leaves all that it would give empty.
Lookup placeholders(const Campaign& campaign, const Path& results, const Trial* trial);

}  // namespace ibccsweep
