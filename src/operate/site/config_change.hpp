#pragma once

#include <string>

#include "formats/config_difference.hpp"
#include "formats/provenance.hpp"
#include "operate/site/live_site.hpp"

// What a deploy and a rollback do to a site's files. None of it needs a fabric.
namespace ibccsweep {

struct ConfigChange {
  /// The live config with the CC of `offered`, and its other options if it was made from that
  /// config. Side files go beside `live_path`. Throws InputError if it was made from another, and
  /// differs from the live one in more than CC and keys.
  ConfigChange(const ConfigFile& live, const Path& live_path, const ConfigFile& offered,
               const Path& offered_path, const WantedCc& wanted);

  Provenance provenance;
  std::string config;
  std::map<Path, std::string> side_files;
  std::string difference;  ///< of the options, as lines with - and +
};

/// `edited` without what a deploy did when it turned `original` into `deployed`.
std::string without_deploy(std::string_view edited, std::string_view original,
                           std::string_view deployed);

}  // namespace ibccsweep
