#pragma once

#include <optional>
#include <string>

#include "cc/mechanism.hpp"
#include "fabric/mad/snapshot.hpp"
#include "fabric/opensm/site_commands.hpp"

namespace ibccsweep {

/// All that it takes to put a fabric back, with no campaign, site or results at hand.
/// It holds keys, so only its owner can read it.
struct Journal {
  static constexpr int kVersion = 1;

  Path results;
  std::string job_variable;  ///< marks the run's jobs, which may have outlived it and its guardian
  LocalPort port;
  std::string base_config;  ///< its text; gives the keys, and the settings for nodes that joined
  Seconds timeout{60};

  /// A managed run: its OpenSM, for routing the fabric while the ports are written.
  std::optional<Path> opensm;
  /// A run that swaps the site's config.
  std::optional<SiteFiles> files;
  SiteCommands commands;
  bool swapped = false;  ///< whether OpenSM may have seen a config of ours

  const Mechanism* mechanism = nullptr;
  /// If not, only OpenSM can undo the settings, and the snapshot is empty.
  bool reads_back = true;

  FabricSnapshot snapshot;
  /// False once the snapshot has only the ports that a restore could not reach. A port that it
  /// lacks is then one that is back, and not one that has joined the fabric.
  bool whole = true;

  /// On disk, and synced, when this returns.
  void save(const Path& file) const;
  /// Throws RestoreError.
  static Journal load(const Path& file);
};

}  // namespace ibccsweep
