#include "sweep/checks/flow_checks.hpp"

#include "fabric/mad/path_records.hpp"
#include "fabric/mad/subnet.hpp"
#include "fabric/restore/fabric_lock.hpp"
#include "formats/routing.hpp"
#include "support/process/job.hpp"
#include "sweep/checks/crossing.hpp"
#include "workload/flows/rails.hpp"

namespace ibccsweep {
namespace {

using namespace std::chrono_literals;

/// Returns the first step of `plan`, made brief, with short rests and few messages under way.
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
    if (group.shape.pause) group.shape.pause = std::min<Seconds>(*group.shape.pause, 1ms);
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

FlowChecks::PortsByRank FlowChecks::ports_of(const TrafficPlan& plan) const {
  std::map<Guid, const EndPort*> present;
  for (const EndPort& port : roles_.subnet().ports) present.emplace(port.guid, &port);
  const std::vector<unsigned> wanted = wanted_rails(plan);
  std::map<Guid, std::string> taken;
  PortsByRank ports;
  for (const std::string& host : plan.hosts()) {
    std::vector<Guid> guids = roles_.ports_of(host);
    if (guids.empty() || !present.contains(guids.front())) {
      throw Error("{} has no port on the fabric", host);
    }
    guids.resize(std::min<std::size_t>(guids.size(), wanted[ports.size()]));
    std::vector<const EndPort*>& rails = ports.emplace_back();
    for (const Guid guid : guids) {
      if (!present.contains(guid)) {
        throw Error("rail {} of {} has left the fabric", rails.size() + 1, host);
      }
      if (const auto [first, is_new] = taken.emplace(guid, host); !is_new) {
        throw Error("{} and {} are the same port of the fabric; name each host only once",
                    first->second, host);
      }
      rails.push_back(present.at(guid));
    }
  }
  return ports;
}

std::vector<FlowChecks::Rail> FlowChecks::rails_of(const TrafficPlan& plan, std::size_t step,
                                                   const PortsByRank& ports) {
  std::vector<unsigned> port_counts;
  for (const auto& own : ports) port_counts.push_back(static_cast<unsigned>(own.size()));
  const std::vector<Flow> flows = plan.flows(step);
  const std::vector<unsigned> counts = rails_of_flows(plan, flows, port_counts);
  std::vector<Rail> rails;
  for (std::size_t i = 0; i < flows.size(); ++i) {
    for (unsigned rail = 0; rail < counts[i]; ++rail) {
      rails.push_back({flows[i], ports[flows[i].from][rail], ports[flows[i].to][rail]});
    }
  }
  return rails;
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
        for (const Rail& rail : rails_of(plan, step, ports)) {
          (void)routes->path(map_.topology, rail.from->ref, rail.to->ref);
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
    const auto rails = rails_of(plan, step, ports);
    std::vector<std::pair<Lid, Lid>> pairs;
    for (const Rail& rail : rails) pairs.emplace_back(rail.from->lid, rail.to->lid);
    // The master is on our own port, which is the subnet's first.
    const auto levels = path_service_levels(port_, roles_.subnet().ports.front().lid, pairs);
    for (auto level = levels.begin(); const Rail& rail : rails) {
      const Flow& flow = rail.flow;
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
