#pragma once

#include <map>
#include <optional>
#include <string>

#include "campaign/campaign.hpp"
#include "operate/tune/own_traffic.hpp"
#include "operate/tune/remedy_configs.hpp"

namespace ibccsweep::tuning {

/// The names that `--mechanism` takes.
Strings tunable_mechanisms();

struct FabricOptions {
  std::string source;  ///< a dump, a generated tree or a site file
  std::optional<Path> base;
  std::optional<Strings> hosts;
  std::optional<std::string> mechanism;
  std::optional<Strings> storage;
  std::optional<Path> policy;
  std::optional<Path> traffic;
  Strings against;
};

/// The fabric that is to be tuned, as the model takes it.
class TunedFabric {
 public:
  /// Reads the dump, or discovers the site's fabric unless `directory` holds it from an earlier
  /// call. Writes nothing. Throws InputError.
  TunedFabric(const FabricOptions& given, const Path& directory);
  TunedFabric(const TunedFabric&) = delete;
  TunedFabric& operator=(const TunedFabric&) = delete;
  ~TunedFabric() = default;

  /// The site file for the model, and the files that it names.
  [[nodiscard]] const std::map<std::string, std::string>& files() const { return files_; }
  static constexpr const char* kSiteFile = "model.yaml";
  [[nodiscard]] const Site& model_site() const { return model_site_; }

  /// The user's site file, if there is a fabric to measure on.
  [[nodiscard]] const std::optional<Path>& measured_site() const { return measured_site_; }
  /// That site, as far as it has been read. It is empty if there is none.
  [[nodiscard]] const Site& site() const { return site_; }
  [[nodiscard]] bool changes_hardware() const { return changes_hardware_; }

  [[nodiscard]] const Mechanism& mechanism() const { return *mechanism_; }
  [[nodiscard]] const HostRoles& roles() const { return *roles_; }
  [[nodiscard]] const ScenarioBuilder& builder() const { return *builder_; }
  /// Those of `--traffic`, and then the built-in ones, which have targets only without it.
  [[nodiscard]] std::vector<Scenario> scenarios(const ScenarioBuilder& builder) const;
  [[nodiscard]] const TuningSpace& space() const { return space_; }
  [[nodiscard]] const std::vector<RivalConfig>& rivals() const { return rivals_; }
  /// Nothing if storage is not known, has its own SL already, or cannot get one.
  [[nodiscard]] const std::optional<StorageLevel>& storage_level() const { return storage_level_; }
  [[nodiscard]] const Strings& assumptions() const { return assumptions_; }

  /// On the lines of the base file that OpenSM ignores or misreads.
  [[nodiscard]] const Strings& warnings() const { return warnings_; }
  /// The CC and QoS that the fabric has now, as text without keys.
  [[nodiscard]] const std::string& present_settings() const { return present_settings_; }

  /// Why CC cannot act on this fabric, if that is known without trying.
  [[nodiscard]] const std::optional<std::string>& obstacle_to_cc() const { return obstacle_to_cc_; }
  /// Why no remedy can help this fabric, if that is plain without a search.
  [[nodiscard]] const std::optional<std::string>& obstacle() const { return obstacle_; }

 private:
  /// Returns the options with what a site says in their place.
  FabricOptions read_site(FabricOptions options, const Campaign& site, const Path& directory);
  void discover_fabric(const Campaign& site, const Path& directory);
  void choose_mechanism(const FabricOptions& options, const ConfigFile& base);
  void look_for_obstacle();
  void look_at_switches(bool is_mechanism_forced);
  /// Returns what today's policy sets, if the mechanism has one.
  Values look_at_policy(const std::optional<Path>& given, const ConfigFile& base);
  ScenarioBuilder::Devices guess_devices(const std::optional<Campaign>& site,
                                         const ConfigFile& base);
  /// Returns the SL that storage has today.
  unsigned look_at_qos(const ConfigFile& base, const Values& policy);
  void make_files(const FabricOptions& options);

  Topology topology_;
  std::optional<Routes> routes_;
  std::optional<Path> measured_site_;
  Site site_;
  bool changes_hardware_ = false;
  const Mechanism* mechanism_ = nullptr;
  TuningSpace space_;
  std::optional<HostRoles> roles_;
  std::optional<ScenarioBuilder> builder_;
  std::optional<OwnTraffic> own_traffic_;
  std::vector<RivalConfig> rivals_;
  std::optional<StorageLevel> storage_level_;
  Strings assumptions_;
  Strings warnings_;
  Site model_site_{.fabric = {.kind = FabricKind::model}};
  std::string present_settings_;
  std::optional<std::string> obstacle_to_cc_;
  std::optional<std::string> obstacle_;
  std::map<std::string, std::string> files_;
};

}  // namespace ibccsweep::tuning
