#pragma once

#include "index/results.hpp"

namespace ibccsweep {

CongestionTable table_called(const Run& run, const std::string& name);

/// What the base file had for an option when the trials ran.
std::optional<std::string> recorded_base_value(const Run& run, const std::string& key);

/// A point of a run as an opensm.conf to keep.
class Deployment {
 public:
  /// Throws InputError for an imported run.
  Deployment(const Run& run, const Values& axes);

  /// The changes to the base file. All points of a run have the same keys, in the same order.
  [[nodiscard]] Options options() const;

  /// The CC lines alone. They hold no key and nothing of the site.
  [[nodiscard]] std::string snippet() const;

  /// Writes the run's base file, or else `base`, with the point's settings, and returns the lines
  /// that differ. Rendered files go beside `file`, under its name and their own. Throws InputError
  /// if the base is not to be had, or `file` is the base itself.
  [[nodiscard]] std::string write(const Path& file, const std::optional<Path>& base) const;

 private:
  const Run& run_;
  Options cc_;
  std::string cc_notes_;  ///< the variables of a policy
  Options others_;
  SideFiles files_;
};

}  // namespace ibccsweep
