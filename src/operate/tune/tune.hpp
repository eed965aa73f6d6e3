#pragma once

#include <optional>

#include "operate/tune/tuned_fabric.hpp"
#include "results/analysis/recommendation.hpp"

namespace ibccsweep::tuning {

struct TuneRequest {
  FabricOptions fabric;
  Path directory;
  double tolerance = kUsualTolerance;
  std::optional<unsigned> budget;  ///< of the search, in place of what suits the fabric
  std::optional<Deadline> window_end;
  bool confirmed = false;

  [[nodiscard]] unsigned budget_for(const TunedFabric& tuned) const;
};

/// Weighs the remedies in the model and, given a site, measures them. All results are kept in
/// `directory`, so a second call resumes.
Recommendation tune(const TuneRequest& request);

/// The search that `tune` would start with, as files for `init`, by name.
std::map<std::string, std::string> starter_files(const FabricOptions& options);

}  // namespace ibccsweep::tuning
