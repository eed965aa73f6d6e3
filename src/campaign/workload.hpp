#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "campaign/site.hpp"
#include "model/assumptions.hpp"
#include "support/pattern.hpp"
#include "support/template.hpp"
#include "workload/flows/patterns.hpp"
#include "workload/parsers/output.hpp"

namespace ibccsweep {

using Arguments = std::vector<Template>;
using Environment = std::map<std::string, Template>;

/// A key of a group's shape whose value has placeholders.
struct SweptShape {
  std::size_t group = 0;
  std::string key;
  Template value;
  Location where;
};

/// A number to find in a command's output.
struct MetricPattern {
  std::string name;  ///< with the workload's name before it
  std::string source;
  Pattern pattern;  ///< in which ^ and $ match at each line
};

/// One step of each trial: a command, or groups of flows. docs/campaigns.md describes each key.
struct Workload {
  std::string name;
  Location where;
  std::optional<Seconds> duration;
  std::optional<Seconds> warmup;
  Seconds timeout{600};
  std::optional<std::string> alongside;
  Arguments cleanup;
  std::optional<Strings> hosts;  ///< a pattern always has them
  std::optional<std::string> user;
  Environment environment;

  std::vector<FlowGroup> groups;
  std::vector<SweptShape> swept_shapes;
  std::optional<TrafficPattern> pattern;
  Assumptions model;  ///< the site's, with the workload's own `simulate` and `model`

  Arguments command;
  std::optional<Template> ranks;
  std::optional<Template> ranks_per_host;
  const BenchmarkFormat* parser = nullptr;
  ParserOptions parser_options;
  std::vector<MetricPattern> metrics;

  /// The workload whose time it runs in: itself, or the one that it is alongside.
  [[nodiscard]] const std::string& foreground() const { return alongside ? *alongside : name; }
  [[nodiscard]] bool has_flows() const { return !groups.empty(); }
  /// Whether it is a command that goes through the launcher.
  [[nodiscard]] bool is_launched() const {
    return !has_flows() && (ranks || ranks_per_host || hosts);
  }
  /// Where its command's ranks go. Throws InputError.
  [[nodiscard]] Placement placement(const Site& site, const Lookup& placeholders) const;
  /// Its flows at one point; a victim is not placed yet. With no placeholders, the swept keys keep
  /// their defaults. Throws InputError.
  [[nodiscard]] TrafficPlan traffic(const Lookup& placeholders = nullptr) const;
  /// How long it takes for real, if that is known. `site` may be null.
  [[nodiscard]] std::optional<Seconds> length(const Site* site) const;
  /// The names of its metrics, of which `simulated` flows have more. A parser's are left out,
  /// because their names depend on the output.
  [[nodiscard]] Strings metric_names(bool simulated) const;
};

/// Throws InputError, which names `what`.
unsigned parse_rank_count(std::string_view what, std::string_view text);

}  // namespace ibccsweep
