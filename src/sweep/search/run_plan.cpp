#include "sweep/search/run_plan.hpp"

#include <algorithm>

#include "campaign/warnings.hpp"
#include "support/environment.hpp"

namespace ibccsweep {
namespace {

using namespace std::chrono_literals;

/// A rough line through the times of OpenSM on the emulator; real switches are slower.
Seconds time_to_apply(const Campaign& campaign) {
  if (!campaign.site || campaign.site->fabric.kind == FabricKind::model) return 0s;
  const Site& site = *campaign.site;
  const auto ports = static_cast<double>(
      site.fabric.topology ? site.fabric.topology->end_ports().size() : site.hosts.size());
  if (site.subnet_manager.apply == ApplyMethod::direct) return 10ms + (ports * 0.5ms);
  const bool sweeps_options =
      std::ranges::any_of(campaign.sweep.space.names(),
                          [](const std::string& name) { return name.starts_with(kOptionPrefix); });
  const bool restarts = site.subnet_manager.apply == ApplyMethod::restart || sweeps_options ||
                        campaign.protocol() == nullptr || !campaign.sweep.templates.empty();
  return restarts ? 200.0ms + (ports * 4.0ms) : 50.0ms + (ports * 1.5ms);
}

/// A rough guess at the processor's time: four hops a packet, and every sender at half its rate.
Seconds time_to_simulate(const Workload& workload, const Site& site) {
  constexpr double kHopsPerSecond = 20e6;
  const TrafficPlan plan = workload.traffic();
  const Assumptions& model = site.fabric.model;
  const auto senders =
      static_cast<double>(workload.hosts ? workload.hosts->size() : plan.hosts().size());
  const double packets =
      senders * site.fabric.topology->usual_rate().gbps().bytes_in(Seconds(1)) / 2 / model.mtu;
  const unsigned jobs = site.fabric.kind == FabricKind::model ? available_cores() : 1;
  return (model.warmup + model.window) * (4 * packets / kHopsPerSecond / jobs);
}

}  // namespace

Plan::Plan(const Campaign& planned, const Grid& its_grid)
    : campaign(planned), grid(its_grid), warnings(campaign_warnings(planned)) {
  Seconds known = time_to_apply(campaign);
  Seconds unknown{0};
  for (const Workload& workload : campaign.workloads) {
    if (workload.has_flows() && campaign.simulates()) {
      known += time_to_simulate(workload, campaign.required_site());
      continue;
    }
    if (workload.alongside) continue;
    const auto duration = campaign.length_of(workload);
    (duration ? known : unknown) += duration.value_or(workload.timeout);
  }
  const auto trials = static_cast<double>(grid.trials());
  estimate = trials * known;
  longest = trials * (known + unknown);
}

}  // namespace ibccsweep
