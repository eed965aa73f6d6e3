#pragma once

#include "formats/provenance.hpp"
#include "results/index/results.hpp"

namespace ibccsweep {

/// For a config that is made from these results.
Provenance provenance_of(const Results& results, const Path& directory);

/// A point of a run as an opensm.conf to keep.
class PointConfig {
 public:
  /// Throws InputError for an imported run.
  PointConfig(const Run& run, const Values& axes);

  /// The CC lines alone. They hold no key and nothing of the site.
  [[nodiscard]] std::string snippet() const;

  /// Writes the run's base file, or else `base`, with the point's settings, and returns the lines
  /// that differ. Rendered files go beside `file`, under its name and their own. Throws InputError
  /// if the base is not to be had, or `file` is the base itself.
  [[nodiscard]] std::string write(const Path& file, const std::optional<Path>& base,
                                  Provenance provenance) const;

 private:
  const Run& run_;
  Setup setup_;
  std::string cc_notes_;  ///< the variables of a policy
};

}  // namespace ibccsweep
