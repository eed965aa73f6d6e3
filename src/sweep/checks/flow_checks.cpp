#include "sweep/checks/flow_checks.hpp"

#include "fabric/mad/path_records.hpp"
#include "fabric/mad/subnet.hpp"
#include "fabric/restore/fabric_lock.hpp"
#include "support/process/job.hpp"
#include "sweep/checks/crossing.hpp"

namespace ibccsweep {
namespace {

using namespace std::chrono_literals;

constexpr std::string_view kTorusEngine = "torus-2qos";

/// The first of the configured engines that gives each path an SL.
std::optional<std::string> engine_with_path_levels(const ConfigFile& base, const Options& options) {
  std::string engines = base.meaning_of("routing_engine").value_or("");
  for (const Option& option : options) {
    if (option.key == "routing_engine") engines = option.value;
  }
  for (const auto engine : words(engines, ", \t")) {
    if (contains(std::array<std::string_view, 4>{"lash", "dfsssp", "nue", kTorusEngine},
                 lower(engine))) {
      return std::string(engine);
    }
  }
  return std::nullopt;
}

/// Returns the first step of `plan`, made brief and with few messages under way.
TrafficPlan shortened_plan(TrafficPlan plan) {
  constexpr unsigned kDepth = 4;
  plan.warmup = plan.duration = 500ms;
  for (FlowGroup& group : plan.groups) {
    if (group.pairing == Pairing::in_steps) {
      group.pairing = Pairing::in_order;
      group.from.resize(std::min(group.from.size(), group.to.size()));
      group.to.resize(group.from.size());
    }
    group.shape.depth = std::min(group.shape.depth.value_or(kDepth), kDepth);
    group.shape.probe = Probe::none;  // probes move too little to show in the ports' counters
  }
  return plan;
}

}  // namespace

FlowChecks::FlowChecks(const Campaign& campaign, const MadPort& port, const PortRoles& roles)
    : campaign_(campaign),
      port_(port),
      roles_(roles),
      map_{roles.subnet().topology, [&port, &roles] { return read_routes(port, roles.subnet()); },
           !inside_emulator()} {}

std::vector<const EndPort*> FlowChecks::ports_of(const TrafficPlan& plan) const {
  std::map<Guid, const EndPort*> present;
  for (const EndPort& port : roles_.subnet().ports) present.emplace(port.guid, &port);
  std::map<Guid, std::string> taken;
  std::vector<const EndPort*> ports;
  for (const std::string& host : plan.hosts()) {
    const auto guids = roles_.ports_of(host);
    const auto port = guids.empty() ? std::nullopt : find_in(present, guids.front());
    if (!port) throw Error("{} has no port on the fabric", host);
    if (const auto [first, is_new] = taken.emplace(guids.front(), host); !is_new) {
      throw Error("{} and {} are the same port of the fabric; name each host only once",
                  first->second, host);
    }
    ports.push_back(*port);
  }
  return ports;
}

Findings FlowChecks::check_paths() const {
  Findings findings;
  const Lookup first_point = campaign_.sample_placeholders();
  const auto engine = engine_with_path_levels(campaign_.sweep.base, {});
  std::optional<Routes> routes;
  for (const Workload& workload : campaign_.workloads) {
    if (!workload.has_flows()) continue;
    try {
      if (!routes) routes = map_.routes();
      const TrafficPlan plan = plan_traffic(workload, campaign_.required_site(), first_point, map_);
      const auto ports = ports_of(plan);
      for (std::size_t step = 0; step < plan.steps(); ++step) {
        for (const Flow& flow : plan.flows(step)) {
          (void)routes->path(map_.topology, ports[flow.from]->ref, ports[flow.to]->ref);
        }
      }
      if (engine) require_path_levels(plan, *engine);
      findings.push_back({"paths", Verdict::ok,
                          fmt::format("{} has a route for {}", workload.name,
                                      counted(plan.flow_count(), "flow"))});
    } catch (const Error& error) {
      findings.push_back({"paths", Verdict::failure, workload.where.prefix(error.what())});
    }
  }
  return findings;
}

void FlowChecks::require_path_levels(const Options& options, const Lookup& placeholders) const {
  const auto engine = engine_with_path_levels(campaign_.sweep.base, options);
  if (!engine) return;
  for (const Workload& workload : campaign_.workloads) {
    if (!workload.has_flows()) continue;
    require_path_levels(plan_traffic(workload, campaign_.required_site(), placeholders, map_),
                        *engine);
  }
}

void FlowChecks::require_path_levels(const TrafficPlan& plan, const std::string& engine) const {
  // Under torus-2QoS the highest bit chooses one of two classes of service, and both are safe.
  const unsigned routing_bits = lower(engine) == kTorusEngine ? 0x7 : 0xf;
  const Strings hosts = plan.hosts();
  const auto ports = ports_of(plan);
  for (std::size_t step = 0; step < plan.steps(); ++step) {
    const auto flows = plan.flows(step);
    std::vector<std::pair<Lid, Lid>> pairs;
    for (const Flow& flow : flows) pairs.emplace_back(ports[flow.from]->lid, ports[flow.to]->lid);
    // The master is on our own port, which is the subnet's first.
    const auto levels = path_service_levels(port_, roles_.subnet().ports.front().lid, pairs);
    for (auto level = levels.begin(); const Flow& flow : flows) {
      const auto allowed = *level++;
      const unsigned own = plan.groups[flow.group].shape.service_level;
      if (allowed && ((*allowed ^ own) & routing_bits) == 0) continue;
      throw Error(
          "{} avoids deadlock by giving each path an SL, and {} -> {} has {}; on SL {} it could "
          "deadlock the fabric. List the traffic under `flows`, and give each group the sl that "
          "`saquery --src-to-dst` shows for its hosts",
          engine, hosts[flow.from], hosts[flow.to],
          allowed ? fmt::format("SL {}", *allowed) : "no path record", own);
    }
  }
}

Findings FlowChecks::send_short_flows(const Launcher& launcher, JobRegistry& jobs) const {
  Findings findings;
  for (const Workload& workload : campaign_.workloads) {
    if (!workload.has_flows() || !campaign_.launches(workload)) continue;
    Finding& finding = findings.emplace_back(Finding{"flows", Verdict::failure});
    try {
      finding = send_short_flow(workload, launcher, jobs);
    } catch (const Error& error) {
      finding.text = workload.where.prefix(
          fmt::format("a short run of {} failed: {}", workload.name, error.what()));
    }
  }
  return findings;
}

Finding FlowChecks::send_short_flow(const Workload& workload, const Launcher& launcher,
                                    JobRegistry& jobs) const {
  const TrafficPlan plan = shortened_plan(
      plan_traffic(workload, campaign_.required_site(), campaign_.sample_placeholders(), map_));
  CounterReader reader;
  const FabricCounters before = reader.read(port_, roles_.subnet());
  const Captured result =
      capture_job(commands_for(plan, workload, campaign_, map_, launcher), 5min, jobs);
  if (!result.ok()) throw Error("it {}", result.complaint());

  BytesByHost reported;
  add_reported_bytes(result.output, plan.duration, reported);
  if (reported.empty()) throw Error("it gave no report: {}", last_line(result.output));
  if (!map_.is_real) {
    return {"flows", Verdict::ok,
            fmt::format("{} ran for a second, but not through this fabric, which is emulated",
                        workload.name)};
  }
  const FabricCounters changes = changes_between(before, reader.read(port_, roles_.subnet()));
  const auto [failure, doubt] = check_crossing(reported, port_bytes(roles_, changes));
  if (!failure.empty()) throw Error(failure);
  if (!doubt.empty()) return {"flows", Verdict::warning, doubt};
  return {"flows", Verdict::ok,
          fmt::format("{} ran for a second, and the ports counted its bytes", workload.name)};
}

}  // namespace ibccsweep
