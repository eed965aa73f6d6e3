#include "campaign/yaml/traffic_file.hpp"

#include "campaign/yaml/readers.hpp"
#include "campaign/yaml/site_reader.hpp"

namespace ibccsweep {
namespace {

/// The first value of each of a campaign's own variables.
Values variables_of(const Yaml& root) {
  Values values;
  for (const char* key : {"settings", "sweep"}) {
    for (const Yaml map = root.section(key); const Yaml& entry : map.entries()) {
      if (!entry.key().starts_with(kVariablePrefix)) continue;
      const auto items = entry.is_map() ? entry.at("from").items() : entry.items();
      if (!items.empty()) values[entry.key()] = Value::word(items.front().text());
    }
  }
  return values;
}

}  // namespace

Strings TrafficFile::storage_of(const Path& file) {
  const Yaml root = Yaml::parse(load_source(file));
  auto site = root.is_map() ? root.find("site") : std::nullopt;
  if (site && site->is_scalar() && is_regular_file(site->path())) {
    site = Yaml::parse(site->source());
  }
  const auto storage = site && site->is_map() ? site->find("storage") : std::nullopt;
  return storage ? read_hosts(*storage) : Strings();
}

TrafficFile TrafficFile::load(const Path& file, const Site& site) {
  const Yaml root = Yaml::parse(load_source(file));
  if (root.is_null()) root.fail("the file is empty");
  if (!root.is_map() || !root.find("workloads")) {
    root.fail("a file of traffic needs the key workloads, as in a campaign{}",
              root.is_map() && !root.entries().empty()
                  ? did_you_mean(root.entries().front().key(), {"workloads"})
                  : "");
  }
  const Values variables = variables_of(root);
  Strings placeholders;
  for (const auto& [name, value] : variables) placeholders.push_back(name);

  TrafficFile traffic;
  Strings names;
  const Yaml list = root.at("workloads");
  for (const Yaml& item : list.items()) {
    const std::string name = item.at("name").name();
    if (contains(names, name)) item.at("name").fail("two workloads are called {}", name);
    names.push_back(name);
    if (item.find("command")) {
      traffic.commands.push_back(name);
      continue;
    }
    Workload& workload = traffic.workloads.emplace_back(read_workload(item, placeholders, &site));
    workload.groups =
        workload.traffic([&](const std::string& key) { return find_in(variables, key); }).groups;
    workload.swept_shapes.clear();
  }
  for (const Workload& workload : traffic.workloads) {
    if (!workload.alongside) continue;
    const auto other = std::ranges::find(traffic.workloads, *workload.alongside, &Workload::name);
    if (!contains(names, *workload.alongside) ||
        (other != traffic.workloads.end() && other->alongside)) {
      throw InputError(
          workload.where,
          fmt::format(
              "alongside must name a workload that is not itself alongside another{}",
              other == traffic.workloads.end() ? did_you_mean(*workload.alongside, names) : ""));
    }
  }
  if (traffic.workloads.empty()) {
    list.fail("no workload has flows or a pattern, and the packet model cannot run a command");
  }
  return traffic;
}

}  // namespace ibccsweep
