#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "campaign/site.hpp"
#include "parsers/output.hpp"
#include "support/pattern.hpp"
#include "support/template.hpp"

namespace ibccsweep {

enum class TrafficPattern : std::uint8_t { incast, victim, permutation, bisection, all_to_all };

inline constexpr Choices<TrafficPattern, 5> kTrafficPatterns{
    {"incast", "victim", "permutation", "bisection", "all-to-all"}};

using Arguments = std::vector<Template>;
using Environment = std::map<std::string, Template>;

struct FlowGroup {
  std::string name;
  Strings from;  ///< both empty in a pattern's groups, which choose their own hosts
  Strings to;
  unsigned service_level = 0;
  std::optional<std::uint64_t> message_bytes;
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
  Seconds timeout{600};
  std::optional<std::string> alongside;
  Arguments cleanup;
  std::optional<Strings> hosts;

  std::vector<FlowGroup> groups;
  std::optional<TrafficPattern> pattern;

  Arguments command;
  Environment environment;
  std::optional<Template> ranks;
  std::optional<Template> ranks_per_host;
  const BenchmarkFormat* parser = nullptr;
  ParserOptions parser_options;
  std::vector<MetricPattern> metrics;

  [[nodiscard]] bool is_launched() const { return ranks || ranks_per_host || hosts; }
  /// Its metrics, but for a parser's, whose names depend on the output.
  [[nodiscard]] Strings metric_names() const;
};

/// `placeholders` are the names that its commands may use. `site` may be null.
Workload read_workload(const Yaml& yaml, const Strings& placeholders, const Site* site);

Arguments read_arguments(const Yaml& yaml, const Strings& placeholders);
Environment read_environment(const Yaml& yaml, const Strings& placeholders);

/// For `ranks` and `ranks_per_host`, once their placeholders are filled in.
unsigned parse_rank_count(std::string_view what, std::string_view text);

}  // namespace ibccsweep
