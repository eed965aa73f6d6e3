// libFuzzer target for the reader that $READER names; scripts/fuzz builds and runs it.
// A reader may refuse its input with an InputError. Anything else that it throws is a finding.

#include <cmath>
#include <cstdlib>

#include "campaign/yaml/yaml.hpp"
#include "cc/dcqcn/parts.hpp"
#include "cc/dcqcn/policy_file.hpp"
#include "cc/standard/options.hpp"
#include "support/environment.hpp"
#include "topology/dump.hpp"
#include "topology/hostlist.hpp"
#include "topology/routes.hpp"
#include "workload/parsers/output.hpp"

namespace ibccsweep {
namespace {

void insist(bool holds) {
  if (!holds) std::abort();
}

/// What we write must be readable again, whatever it was made from.
template <typename Read>
auto must_accept(const Read& read) {
  try {
    return read();
  } catch (const InputError& error) {
    throw std::logic_error(error.what());
  }
}

void fuzz_config(std::string_view text) {
  const ConfigFile config(make_source("base", text));
  const std::string written = config.with({{"sm_priority", "3"}});
  const ConfigFile again = must_accept([&] { return ConfigFile(make_source("ours", written)); });
  insist(again.find("sm_priority").value().value == "3");
  insist(again.number("cc_key") == config.number("cc_key"));
  insist(config.redacted().number("cc_key") == 0);
  (void)standard::read_cc_options(config, {});
}

void fuzz_policy(std::string_view text) {
  const std::string written =
      dcqcn::PolicyFile(make_source("policy", text)).with({{"rpg_gd", Value::of(3)}});
  insist(must_accept([&] { return dcqcn::PolicyFile(make_source("ours", written)); })
             .settings()
             .get("rpg_gd") == 3);
}

void fuzz_ibdiagnet(std::string_view text) {
  (void)dcqcn::read_db_csv(make_source("dump", text), [](Guid, unsigned) { return true; });
}

void fuzz_hostlist(std::string_view text) {
  const Strings hosts = expand_hostlist(text);
  insist(hosts.size() <= kMaxHosts && !contains(hosts, ""));
}

void fuzz_parsers(std::string_view text) {
  for (const std::string& name : format_names()) {
    const auto output = must_accept([&] { return find_format(name).parse(text); });
    insist(output.metrics.empty() != output.problems.empty());
    for (const auto& [metric, value] : output.metrics) {
      insist(value.number && std::isfinite(*value.number) && *value.number >= 0);
    }
  }
}

void fuzz_routes(std::string_view text) {
  static const Topology topology =
      must_accept([] { return read_dump(load_source("configs/two-switch.topo")); });
  const Routes routes = read_route_dumps(topology, {make_source("routes", text)});
  try {
    for (const PortRef to : topology.end_ports()) {
      (void)routes.path(topology, topology.end_ports().back(), to);
    }
  } catch (const Error& error) {
    throw InputError(error.what());  // tables that lead nowhere
  }
}

void fuzz_topology(std::string_view text) {
  const Topology topology = read_dump(make_source("dump", text));
  const Topology again =
      must_accept([&] { return read_dump(make_source("ours", write_dump(topology))); });
  insist(again.summary() == topology.summary());
}

void fuzz_yaml(std::string_view text) { (void)Yaml::parse(make_source("campaign", text)); }

}  // namespace
}  // namespace ibccsweep

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace ibccsweep;  // NOLINT(*-using-namespace)
  static const auto read =
      std::map<std::string, void (*)(std::string_view)>{
          {"config", fuzz_config},       {"hostlist", fuzz_hostlist},
          {"parsers", fuzz_parsers},     {"policy", fuzz_policy},
          {"ibdiagnet", fuzz_ibdiagnet}, {"routes", fuzz_routes},
          {"topology", fuzz_topology},   {"yaml", fuzz_yaml}}
          .at(environment_value("READER").value_or(""));
  try {
    read({data, size});
  } catch (const InputError&) {
    return 0;
  }
  return 0;
}
