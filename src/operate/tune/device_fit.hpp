#pragma once

#include "operate/tune/appraiser.hpp"

namespace ibccsweep::tuning {

/// The figures that one remedy had on the site, in one scenario.
struct Observation {
  Remedy remedy;
  Scenario scenario;
  std::vector<double> figures;  ///< by measure
};

/// The same traffic and times, on other devices.
Scenario on_devices(Scenario scenario, const Assumptions& devices);

/// Looks for the buffer, marking threshold and delay under which the model comes closest to what
/// was observed.
Assumptions fit_devices(const Simulate& simulate, const std::vector<Observation>& observed,
                        const Assumptions& guess);

/// The share of what remedies did to the measured figures that the model has foretold, from 0 to 1.
/// Both lists must have the same changes.
double explained_by_model(const Changes& measured, const Changes& foretold);

}  // namespace ibccsweep::tuning
