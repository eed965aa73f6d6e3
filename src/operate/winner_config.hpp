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

  /// For settings that are no point of the run, but start from its base file.
  PointConfig(const Run& run, Setup setup) : run_(run), setup_(std::move(setup)) {}

  /// The CC lines alone. They hold no key and nothing of the site.
  [[nodiscard]] std::string snippet() const;

  /// The run's base file with the point's settings, and the files that go beside it.
  struct Rendered {
    Path path;
    ConfigFile base;
    std::map<Path, std::string> files;  ///< the config too
    std::string difference;             ///< from the base file and its policy, for people

    /// That of the base file, whose keys the config holds.
    [[nodiscard]] std::optional<FileAccess> access() const {
      return base.path().empty() ? std::nullopt : std::optional(FileAccess::of(base.path()));
    }
    /// Throws InputError if a file that must not be replaced is in the way.
    void write() const;
  };

  /// `base` replaces the run's own. Throws InputError if the base is not to be had, or `file` is
  /// the base itself.
  [[nodiscard]] Rendered render(const Path& file, const std::optional<Path>& base,
                                Provenance provenance) const;

 private:
  const Run& run_;
  Setup setup_;
  std::string cc_notes_;  ///< the variables of a policy
};

}  // namespace ibccsweep
