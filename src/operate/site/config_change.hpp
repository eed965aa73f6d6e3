#pragma once

#include <map>

#include "operate/site/deploy_history.hpp"
#include "operate/site/offered_config.hpp"

namespace ibccsweep {

/// What a deploy does to a site's files. Working that out needs no fabric.
class ConfigChange {
 public:
  struct File {
    Path path;
    std::string text;
    std::optional<Path> predecessor;  ///< the file of the site's that OpenSM reads in its place now
  };

  /// Takes the CC of `offered`, and its other options if it was made from `live` as that is now.
  /// Throws InputError if it would change more than CC although it was made from another file, or
  /// would undo what the site has done to one of its files since it was judged.
  ConfigChange(const ConfigFile& live, const OfferedConfig& offered,
               std::span<const DeployRecord> in_force);

  /// The live config's bytes with the change made.
  [[nodiscard]] std::string applied_to(const ConfigFile& live) const;
  /// By SideFile::target. One that an option names lies beside the live config.
  [[nodiscard]] const std::map<std::string, File>& files() const { return files_; }
  /// Every line that changes, in the config and in those files.
  [[nodiscard]] std::string difference(const ConfigFile& live) const;

 private:
  Options options_;
  std::map<std::string, File> files_;
};

}  // namespace ibccsweep
