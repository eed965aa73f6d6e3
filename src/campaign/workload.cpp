#include "campaign/workload.hpp"

#include <array>
#include <cmath>

#include "campaign/yaml.hpp"
#include "cc/settings.hpp"

namespace ibccsweep {
namespace {

Template read_template(const Yaml& yaml, const Strings& placeholders) {
  return yaml.check([&] { return Template(yaml.text(), placeholders); });
}

/// `65536`, `64KiB` or `64K`; `kB`, `MB` and `GB` are powers of ten.
std::uint64_t read_size(const Yaml& yaml) {
  static const Pattern with_unit(R"((?i)^\s*([\d.]+)\s*(?:([kmg])(i?b?)|b)\s*$)");
  constexpr std::uint64_t kLargestMessage = 1U << 31;
  const auto parts = with_unit.search(yaml.text());
  if (!parts) return yaml.integer(1, kLargestMessage);
  const std::size_t power = std::string_view(" kmg").find(lower(parts->at(2)));
  const double unit = std::pow(lower(parts->at(3)) == "b" ? 1000 : 1024, power);
  return yaml.check([&] {
    return parse_integer("size", format_number(parse_number("size", parts->at(1)) * unit), 1,
                         kLargestMessage);
  });
}

Strings read_known_hosts(const Yaml& yaml, const Site* site) {
  Strings hosts = read_hosts(yaml);
  if (hosts.empty()) yaml.fail(fmt::format("{} names no host", yaml.key()));
  for (const std::string& host : site != nullptr ? hosts : Strings()) {
    if (!site->hosts.empty() && !contains(site->hosts, host)) {
      yaml.fail(
          fmt::format("{} is not among the site's hosts{}", host, did_you_mean(host, site->hosts)));
    }
  }
  return hosts;
}

Strings read_endpoints(const Yaml& yaml, const Site* site) {
  Strings hosts = read_known_hosts(yaml, site);
  if (site == nullptr || !site->fabric.topology) return hosts;
  const Topology& topology = *site->fabric.topology;
  for (const std::string& host : hosts) {
    if (site->ports.contains(host)) continue;
    if (topology.nodes[yaml.check([&] { return topology.find(host); }).front()].is_switch()) {
      yaml.fail(fmt::format("{} is a switch, and flows run between hosts", host));
    }
  }
  return hosts;
}

/// `sl` and `size`, which a group takes from its workload unless it has its own.
FlowGroup with_traffic_keys(const Yaml& yaml, FlowGroup group) {
  if (const auto level = yaml.find("sl")) {
    group.service_level = static_cast<unsigned>(level->integer(0, kServiceLevels - 1));
  }
  if (const auto size = yaml.find("size")) group.message_bytes = read_size(*size);
  return group;
}

void read_flows(const Yaml& yaml, const Site* site, Workload& workload) {
  yaml.allow("name flows duration timeout alongside cleanup user sl size");
  const Yaml flows = yaml.at("flows");
  for (const Yaml& entry : flows.entries()) {
    entry.allow("from to sl size");
    entry.check([&] { check_name(entry.key()); });
    const FlowGroup own{entry.key(), read_endpoints(entry.at("from"), site),
                        read_endpoints(entry.at("to"), site)};
    if (own.from.size() == 1 && own.from == own.to) entry.fail("a flow needs two different hosts");
    workload.groups.push_back(with_traffic_keys(entry, with_traffic_keys(yaml, own)));
  }
  if (workload.groups.empty()) flows.fail("flows has no groups");
}

void read_pattern(const Yaml& yaml, Workload& workload) {
  yaml.allow("name pattern duration timeout alongside cleanup user sl size hosts");
  workload.pattern = yaml.at("pattern").choice(kTrafficPatterns);
  const bool victim = workload.pattern == TrafficPattern::victim;
  for (const auto name : words(victim ? "victim contributors" : "flows")) {
    workload.groups.push_back(with_traffic_keys(yaml, {std::string(name)}));
  }
}

Template read_rank_count(const Yaml& yaml, const Strings& placeholders) {
  Template count = read_template(yaml, placeholders);
  if (count.is_constant()) yaml.check([&] { parse_rank_count(yaml.key(), yaml.text()); });
  return count;
}

void read_metrics(const Yaml& yaml, Workload& workload) {
  for (const Yaml& entry : yaml.entries()) {
    entry.check([&] { check_name(entry.key()); });
    const Pattern pattern = entry.check([&] { return Pattern("(?m)" + entry.text()); });
    if (pattern.group_count() < 1) {
      entry.fail("the expression needs a group around the number, as in 'rate: (\\S+)'");
    }
    workload.metrics.push_back({workload.name + '_' + entry.key(), entry.text(), pattern});
  }
}

/// A format's name, or a map with `name` and the format's options.
void read_parser(const Yaml& yaml, Workload& workload) {
  const Yaml name = yaml.is_map() ? yaml.at("name") : yaml;
  workload.parser = name.check([&] { return &find_format(name.text()); });
  if (!yaml.is_map()) return;

  yaml.allow("name row warmup megabyte");
  ParserOptions& options = workload.parser_options;
  if (const auto row = yaml.find("row")) row->check([&] { options.set_row(row->text()); });
  if (const auto warmup = yaml.find("warmup")) {
    options.warmup = warmup->integer(0, ParserOptions::kMostWarmup);
  }
  if (const auto megabyte = yaml.find("megabyte")) options.megabyte = megabyte->choice(kMegabytes);
  yaml.check([&] { workload.parser->check(options); });
}

void read_command(const Yaml& yaml, const Strings& placeholders, Workload& workload) {
  yaml.allow(
      "name command duration timeout alongside cleanup user hosts ranks ranks_per_host env "
      "parser metrics");
  workload.command = read_arguments(yaml.at("command"), placeholders);
  if (const auto env = yaml.find("env")) {
    workload.environment = read_environment(*env, placeholders);
  }
  if (const auto ranks = yaml.find("ranks")) workload.ranks = read_rank_count(*ranks, placeholders);
  if (const auto each = yaml.find("ranks_per_host")) {
    workload.ranks_per_host = read_rank_count(*each, placeholders);
  }
  if (const auto parser = yaml.find("parser")) read_parser(*parser, workload);
  if (const auto metrics = yaml.find("metrics")) read_metrics(*metrics, workload);
}

}  // namespace

Strings Workload::metric_names() const {
  Strings names;
  for (const MetricPattern& metric : metrics) names.push_back(metric.name);
  for (const FlowGroup& group : groups) {
    for (const auto* metric : {"gbps", "min_gbps", "fairness"}) {
      names.push_back(fmt::format("{}_{}_{}", name, group.name, metric));
    }
  }
  return names;
}

Workload read_workload(const Yaml& yaml, const Strings& placeholders, const Site* site) {
  yaml.allow(
      "name flows pattern command duration timeout alongside cleanup user sl size hosts "
      "ranks ranks_per_host env parser metrics");
  Workload workload{.name = yaml.at("name").name(), .where = yaml.where()};
  std::size_t kinds = 0;
  for (const auto* kind : {"flows", "pattern", "command"}) kinds += yaml.find(kind) ? 1 : 0;
  if (kinds != 1) yaml.fail("a workload needs exactly one of flows, pattern and command");

  if (yaml.find("flows")) read_flows(yaml, site, workload);
  if (yaml.find("pattern")) read_pattern(yaml, workload);
  if (yaml.find("command")) read_command(yaml, placeholders, workload);

  if (const auto duration = yaml.find("duration")) {
    workload.duration = duration->duration();
    workload.timeout += *workload.duration;
  }
  if (const auto timeout = yaml.find("timeout")) {
    workload.timeout = timeout->duration();
    if (workload.timeout < workload.duration) {
      timeout->fail("the timeout is shorter than the duration");
    }
  }
  if (const auto other = yaml.find("alongside")) workload.alongside = other->name();
  if (const auto cleanup = yaml.find("cleanup")) {
    workload.cleanup = read_arguments(*cleanup, placeholders);
  }
  if (const auto hosts = yaml.find("hosts")) workload.hosts = read_known_hosts(*hosts, site);
  if (const auto user = yaml.find("user")) (void)user->text();
  return workload;
}

Arguments read_arguments(const Yaml& yaml, const Strings& placeholders) {
  Arguments arguments;
  for (const Yaml& item : yaml.arguments()) arguments.push_back(read_template(item, placeholders));
  return arguments;
}

Environment read_environment(const Yaml& yaml, const Strings& placeholders) {
  static const Pattern variable(R"(^[A-Za-z_]\w*$)");
  Environment environment;
  for (const Yaml& entry : yaml.entries()) {
    if (!variable.search(entry.typed_key())) {
      entry.fail_at_key("not a name for an environment variable");
    }
    environment.emplace(entry.typed_key(), read_template(entry, placeholders));
  }
  return environment;
}

unsigned parse_rank_count(std::string_view what, std::string_view text) {
  return static_cast<unsigned>(parse_integer(what, text, 1, 1'000'000));
}

}  // namespace ibccsweep
