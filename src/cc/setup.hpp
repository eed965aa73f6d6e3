#pragma once

#include "cc/port_protocol.hpp"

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

}  // namespace ibccsweep
