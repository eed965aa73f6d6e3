#pragma once

#include "campaign/yaml/loader.hpp"
#include "results/analysis/judge.hpp"

namespace ibccsweep {

/// A point of a TuningSpace: a place on each axis.
using Candidate = Space::Coordinates;

/// A figure that a recommendation must not make worse.
struct Measure {
  std::string name;
  std::string description;
  std::string metric;
  std::optional<double> ideal;  ///< what the hosts' own links would allow
  bool is_victim = false;       ///< Victims' rates are what the settings are to raise.
};

/// Traffic to try settings under, and the figures by which they are judged there.
struct Scenario {
  std::string name;
  std::vector<FlowGroup> flows;
  /// Its times, buffer, MTU, routing and marking count. The site gives the rest.
  Assumptions model;
  std::vector<Measure> measures;
  /// How it departs from the main scenarios, as by other hosts or buffers. Empty for those.
  std::string assumption;
  bool is_for_hardware = true;  ///< whether the traffic programs can send it

  /// `text`, and then the assumption if there is one.
  [[nodiscard]] std::string qualified(const std::string& text) const {
    return assumption.empty() ? text : fmt::format("{}, with {}", text, assumption);
  }
};

/// A campaign that tries settings in scenarios. Its score is the mean rate of the victims.
struct ScenarioCampaign {
  std::string name;
  Strings heading;  ///< the comment at the top of its file
  const Mechanism* mechanism = nullptr;
  TuningSpace space;
  std::vector<Candidate> candidates;  ///< the points, in this order; none for the whole space
  std::vector<Scenario> scenarios;
  double tolerance = kUsualTolerance;  ///< the share that a measure may lose
  /// Whether every single trial must keep the tolerance. Measured trials are too noisy for that.
  bool holds_each_trial = true;
  SchedulePlan schedule{.baselines = {Baseline::current}};

  /// The campaign to run on `files.site`, which its record calls `site_name`.
  [[nodiscard]] Campaign build(CampaignFiles files, const Path& site_name) const;
  /// The campaign file, for a site whose own file need not exist yet.
  [[nodiscard]] std::string to_yaml(const Site& site, const Path& site_name) const;
};

}  // namespace ibccsweep
