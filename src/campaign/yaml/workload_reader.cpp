#include "campaign/yaml/readers.hpp"

namespace ibccsweep {
namespace {

Template read_template(const Yaml& yaml, const Strings& placeholders) {
  return yaml.check([&] { return Template(yaml.text(), placeholders); });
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
      "name command duration warmup timeout alongside cleanup user hosts ranks ranks_per_host env "
      "parser metrics");
  workload.command = read_arguments(yaml.at("command"), placeholders);
  if (workload.warmup && !workload.alongside) {
    yaml.at("warmup").fail_at_key("a command has a warmup only when it runs alongside another");
  }
  if (const auto ranks = yaml.find("ranks")) workload.ranks = read_rank_count(*ranks, placeholders);
  if (const auto each = yaml.find("ranks_per_host")) {
    workload.ranks_per_host = read_rank_count(*each, placeholders);
  }
  if (const auto parser = yaml.find("parser")) read_parser(*parser, workload);
  if (const auto metrics = yaml.find("metrics")) read_metrics(*metrics, workload);
}

}  // namespace

Workload read_workload(const Yaml& yaml, const Strings& placeholders, const Site* site) {
  yaml.allow(
      "name flows pattern command duration warmup timeout alongside cleanup user sl size depth qps "
      "probe pause rails simulate model seed hosts ranks ranks_per_host env parser metrics");
  Workload workload{.name = yaml.at("name").name(), .where = yaml.where()};
  std::size_t kinds = 0;
  for (const auto* kind : {"flows", "pattern", "command"}) kinds += yaml.find(kind) ? 1 : 0;
  if (kinds != 1) yaml.fail("a workload needs exactly one of flows, pattern and command");

  if (const auto duration = yaml.find("duration")) workload.duration = duration->duration();
  if (const auto warmup = yaml.find("warmup")) {
    workload.warmup = warmup->check([&] { return parse_duration("warmup", warmup->text()); });
  }
  if (const auto other = yaml.find("alongside")) workload.alongside = other->name();
  if (const auto hosts = yaml.find("hosts")) workload.hosts = read_known_hosts(*hosts, site);
  if (const auto user = yaml.find("user")) workload.user = read_login_name(*user);
  for (const Yaml env = yaml.section("env"); const Yaml& entry : env.entries()) {
    workload.environment.emplace(variable_name(entry), read_template(entry, placeholders));
  }
  if (const auto cleanup = yaml.find("cleanup")) {
    workload.cleanup = read_arguments(*cleanup, placeholders);
  }

  if (yaml.find("command")) {
    read_command(yaml, placeholders, workload);
  } else {
    read_traffic(yaml, placeholders, site, workload);
  }
  if (site != nullptr && workload.ranks && workload.ranks->is_constant() &&
      workload.ranks_per_host && workload.ranks_per_host->is_constant()) {
    yaml.at("ranks").check([&] { return workload.placement(*site, nullptr); });
  }
  workload.timeout += workload.length(site).value_or(Seconds(0));
  if (const auto timeout = yaml.find("timeout")) workload.timeout = timeout->duration();
  return workload;
}

Arguments read_arguments(const Yaml& yaml, const Strings& placeholders) {
  Arguments arguments;
  for (const Yaml& item : yaml.arguments()) arguments.push_back(read_template(item, placeholders));
  return arguments;
}

std::string variable_name(const Yaml& entry) {
  static const Pattern variable(R"(^[A-Za-z_]\w*$)");
  if (!variable.search(entry.typed_key())) {
    entry.fail_at_key("this is not a name for an environment variable; use letters, digits and _");
  }
  return entry.typed_key();
}

}  // namespace ibccsweep
