#pragma once

#include "fabric/restore/guardian.hpp"
#include "sweep/testbed/testbed.hpp"

namespace ibccsweep {

/// A run's exclusive use of a hardware, emulated or model fabric. With the Testbed that it makes,
/// it is all that differs among those three.
class Fabric {
 public:
  /// On hardware, takes the port's lock and finishes any restore that an earlier run left pending.
  /// `purpose` names us to other runs.
  static std::unique_ptr<Fabric> claim(const Site& site, const std::string& purpose);

  Fabric() = default;
  Fabric(const Fabric&) = delete;
  Fabric& operator=(const Fabric&) = delete;
  virtual ~Fabric() = default;

  /// Starts the fabric, if it needs that. It is called only if there are trials to run.
  virtual void start() {}

  /// Changes nothing on the fabric. Throws InputError if it is not fit for a run. A model simulates
  /// on `threads` threads.
  [[nodiscard]] virtual std::unique_ptr<Testbed> testbed(const Campaign& campaign,
                                                         unsigned threads) const = 0;

  /// What the guardian needs to restore it. Nothing if the fabric ends with the run.
  [[nodiscard]] virtual std::optional<Guardian::RestoreDuty> restore_duty() const {
    return std::nullopt;
  }

  /// Puts back what the run has changed. Throws RestoreError.
  virtual void restore() const {}
};

}  // namespace ibccsweep
