#include "sweep/search/run_plan.hpp"

#include <algorithm>

#include "campaign/campaign.hpp"

namespace ibccsweep {
namespace {

using namespace std::chrono_literals;

/// Estimates from a rough linear fit to OpenSM's times on the emulator. Real switches are slower.
Seconds time_to_apply(const Campaign& campaign) {
  if (!campaign.site || !campaign.site->fabric.has_devices()) return 0s;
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

}  // namespace

Plan::Plan(const Campaign& planned, const Grid& its_grid, Seconds simulating, std::uint64_t memory)
    : campaign(planned), grid(its_grid), warnings(campaign_warnings(planned)), model_bytes(memory) {
  constexpr Seconds kRecording = 1ms;
  Seconds known = time_to_apply(campaign) + simulating + kRecording;
  Seconds unknown{0};
  for (const Workload& workload : campaign.workloads) {
    if (workload.alongside || (workload.has_flows() && campaign.simulates())) continue;
    const auto duration = campaign.length_of(workload);
    (duration ? known : unknown) += duration.value_or(workload.timeout);
  }
  const auto trials = static_cast<double>(grid.trials());
  estimate = trials * known;
  if (grid.budget().method == SearchMethod::adaptive) {
    constexpr Seconds kChoosing = 15ms;  // the mean over a search of 100 to 250 trials
    estimate += static_cast<double>(grid.budget().exploring) * kChoosing;
  }
  longest = estimate + (trials * unknown);
}

}  // namespace ibccsweep
