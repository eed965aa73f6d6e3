#pragma once

#include <set>

#include "campaign/yaml/traffic_file.hpp"
#include "operate/tune/scenario_builder.hpp"

namespace ibccsweep::tuning {

/// The workloads of `--traffic`, as scenarios in which every group is a target.
class OwnTraffic {
 public:
  /// `site` must have the topology and the model. Throws InputError.
  OwnTraffic(const Path& file, const Site& site, const Routes& routes, const HostRoles& roles);

  /// One for each workload, with those that run alongside it.
  [[nodiscard]] std::vector<Scenario> scenarios(const ScenarioBuilder::Devices& devices) const;
  /// The SLs that its flows name.
  [[nodiscard]] std::set<unsigned> levels() const;
  [[nodiscard]] const Strings& notes() const { return notes_; }

 private:
  void add_groups(const Workload& workload, unsigned storage_level, Scenario& scenario) const;

  std::vector<Workload> workloads_;
  std::set<std::string> storage_names_;  ///< as the workloads spell them
  Assumptions of_site_;
  Gbps link_;
  Strings notes_;
};

}  // namespace ibccsweep::tuning
