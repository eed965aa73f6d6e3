#pragma once

#include <map>
#include <optional>
#include <string>

#include "campaign/campaign.hpp"
#include "operate/tune/suite.hpp"

namespace ibccsweep::tuning {

struct SubjectOptions {
  std::string source;  ///< a dump, a generated tree or a site file
  std::optional<Path> base;
  std::optional<Strings> hosts;
  std::optional<std::string> mechanism;
};

/// The fabric that is to be tuned, as the model takes it.
class Subject {
 public:
  /// Reads the dump, or discovers the site's fabric unless `directory` holds it from an earlier
  /// call. Writes nothing. Throws InputError.
  Subject(const SubjectOptions& options, const Path& directory);
  Subject(const Subject&) = delete;
  Subject& operator=(const Subject&) = delete;
  ~Subject() = default;

  /// The site file for the model, and the files that it names.
  [[nodiscard]] const std::map<std::string, std::string>& files() const { return files_; }
  static constexpr const char* kSiteFile = "model.yaml";

  /// The user's site file, if there is a fabric to measure on.
  [[nodiscard]] const std::optional<Path>& measured_site() const { return measured_site_; }
  [[nodiscard]] bool changes_hardware() const { return changes_hardware_; }

  [[nodiscard]] const Mechanism& mechanism() const { return *mechanism_; }
  [[nodiscard]] const Survey& survey() const { return *survey_; }
  [[nodiscard]] const Suite& suite() const { return *suite_; }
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
  void write_site(const std::optional<Campaign>& site, const std::optional<Path>& base);

  Topology topology_;
  std::optional<Routes> routes_;
  std::optional<Path> measured_site_;
  bool changes_hardware_ = false;
  const Mechanism* mechanism_ = nullptr;
  std::optional<Survey> survey_;
  std::optional<Suite> suite_;
  Strings assumptions_;
  Strings warnings_;
  bool all_switches_mark_ = false;
  std::string cc_options_;
  std::optional<std::string> obstacle_;
  std::map<std::string, std::string> files_;
};

/// As one YAML value.
std::string yaml_text(std::string_view text);

}  // namespace ibccsweep::tuning
