#pragma once

#include <map>
#include <optional>
#include <string>

#include "campaign/campaign.hpp"
#include "operate/tune/scenario_builder.hpp"

namespace ibccsweep::tuning {

/// The names that `--mechanism` takes.
Strings tunable_mechanisms();

struct FabricOptions {
  std::string source;  ///< a dump, a generated tree or a site file
  std::optional<Path> base;
  std::optional<Strings> hosts;
  std::optional<std::string> mechanism;
};

/// The fabric that is to be tuned, as the model takes it.
class TunedFabric {
 public:
  /// Reads the dump, or discovers the site's fabric unless `directory` holds it from an earlier
  /// call. Writes nothing. Throws InputError.
  TunedFabric(const FabricOptions& options, const Path& directory);
  TunedFabric(const TunedFabric&) = delete;
  TunedFabric& operator=(const TunedFabric&) = delete;
  ~TunedFabric() = default;

  /// The site file for the model, and the files that it names.
  [[nodiscard]] const std::map<std::string, std::string>& files() const { return files_; }
  static constexpr const char* kSiteFile = "model.yaml";
  [[nodiscard]] const Site& model_site() const { return model_site_; }

  /// The user's site file, if there is a fabric to measure on.
  [[nodiscard]] const std::optional<Path>& measured_site() const { return measured_site_; }
  [[nodiscard]] bool changes_hardware() const { return changes_hardware_; }

  [[nodiscard]] const Mechanism& mechanism() const { return *mechanism_; }
  [[nodiscard]] const HostRoles& roles() const { return *roles_; }
  [[nodiscard]] const ScenarioBuilder& scenarios() const { return *builder_; }
  [[nodiscard]] TuningSpace space(bool is_widened = false) const;
  [[nodiscard]] const Strings& assumptions() const { return assumptions_; }

  /// On the lines of the base file that OpenSM ignores or misreads.
  [[nodiscard]] const Strings& warnings() const { return warnings_; }
  /// The base file's options that are about CC, without keys; a line each.
  [[nodiscard]] const std::string& cc_options() const { return cc_options_; }

  /// Why no setting can help this fabric, if that is plain without a search.
  [[nodiscard]] const std::optional<std::string>& obstacle() const { return obstacle_; }

 private:
  void discover_fabric(const Campaign& site, const Path& directory);
  void choose_mechanism(const std::optional<std::string>& name, const ConfigFile& base);
  void look_for_obstacle();
  void look_at_switches(bool is_mechanism_forced);
  void look_at_policy(const std::optional<Campaign>& site, const ConfigFile& base);
  RoutingKind choose_routing(const std::optional<Campaign>& site, const ConfigFile& base);
  void make_files(const std::optional<Campaign>& site, const std::optional<Path>& base);

  Topology topology_;
  std::optional<Routes> routes_;
  std::optional<Path> measured_site_;
  bool changes_hardware_ = false;
  const Mechanism* mechanism_ = nullptr;
  std::optional<HostRoles> roles_;
  std::optional<ScenarioBuilder> builder_;
  Strings assumptions_;
  Strings warnings_;
  Site model_site_{.fabric = {.kind = FabricKind::model}};
  std::string cc_options_;
  std::optional<std::string> obstacle_;
  std::map<std::string, std::string> files_;
};

}  // namespace ibccsweep::tuning
