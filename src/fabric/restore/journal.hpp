#pragma once

#include <optional>
#include <string>

#include "cc/mechanism.hpp"
#include "fabric/mad/lane_tables.hpp"
#include "fabric/mad/snapshot.hpp"
#include "fabric/opensm/site_commands.hpp"

namespace ibccsweep {

/// What only the rollback of a deploy needs.
struct DeployDetails {
  std::uint64_t id = 0;  ///< A later deploy has a greater one. Release 1.1.0 gave none.
  /// Some ports of the subnet, by which it is known if our own adapter has been replaced.
  std::vector<Guid> landmarks;
  /// The files that the old config named and the new one does not, which someone may tidy away.
  std::vector<LiveFile> retired_files;
  /// Provenance::replaced of the config that was deployed.
  std::map<std::string, std::string> replaced;
  /// During a rollback that keeps someone's edits: the old config without them, in case OpenSM does
  /// not start with them.
  std::optional<std::string> unedited_config;
};

/// All that it takes to put a fabric back, with no campaign, site or results at hand.
/// It holds keys, so only its owner can read it.
struct Journal {
  static constexpr int kVersion = 1;

  Path results;
  std::string job_variable;  ///< marks the run's jobs, which may have outlived it and its guardian
  LocalPort port;
  std::string base_config;  ///< its text; gives the keys, and the settings for nodes that joined
  Path config_path;         ///< where that text was, since the key files may lie beside it
  Seconds timeout{60};

  /// A managed run: its OpenSM, for routing the fabric while the ports are written.
  std::optional<Path> opensm;
  /// A run that swaps the site's config.
  std::optional<SiteFiles> files;
  SiteCommands commands;
  /// Whether an earlier restore has put the files back, so that the admin may have mended them
  /// since.
  bool files_are_back = false;
  bool swapped = false;  ///< whether OpenSM may have seen a config of ours

  const Mechanism* mechanism = nullptr;
  /// If ports are not read back, the snapshot is empty, and only OpenSM can undo the settings.
  bool reads_back = true;

  FabricSnapshot snapshot;
  /// False once the snapshot has only the ports that a restore could not reach. A port that it
  /// lacks is then one that is back, and not one that has joined the fabric.
  bool whole = true;

  LaneSnapshot
      lanes;  ///< It is empty unless OpenSM gets `qos TRUE` from us, and not from the site.
  DeployDetails deploy;

  void take_base(const ConfigFile& base);
  /// Throws InputError.
  [[nodiscard]] ConfigFile base() const;

  /// The journal is synced to disk when this returns.
  void save(const Path& file) const;
  /// Throws RestoreError.
  static Journal load(const Path& file);
};

}  // namespace ibccsweep
