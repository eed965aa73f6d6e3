#include "cli/subcommand.hpp"
#include "report/export/exports.hpp"
#include "report/table.hpp"
#include "report/terminal/views.hpp"
#include "support/environment.hpp"
#include "support/log.hpp"
#include "support/terminal.hpp"
#include "workload/simulation_cost.hpp"
#include "workload/simulator.hpp"

namespace ibccsweep {
namespace {

int show_plan(const Invocation& invocation) {
  CampaignFiles files = invocation.campaign_files();
  files.live_config_optional = true;
  const Campaign campaign = load_campaign(files);

  const Grid grid(campaign);
  Seconds simulating{0};
  if (campaign.simulates()) {
    const Site::Fabric& fabric = campaign.required_site().fabric;
    unsigned threads = 1;
    try {
      threads = threads_that_fit(campaign, available_cores());
    } catch (const InputError& error) {
      log::warning("{}", error.what());  // it may be meant for a larger machine
    }
    if (fabric.routes) Simulator(campaign).check(*fabric.routes);
    const bool is_parallel = !fabric.has_devices() && (grid.budget().method == SearchMethod::grid ||
                                                       campaign.workloads.size() > 1);
    simulating = simulation_time(campaign) / (is_parallel ? threads : 1);
  }
  const Plan plan(campaign, grid, simulating,
                  campaign.simulates() ? simulation_bytes(campaign) : 0);
  print(invocation.has("--json") ? to_json(plan) : to_text(plan));
  for (const std::string& warning : plan.warnings) log::warning("{}", warning);
  return 0;
}

}  // namespace

Subcommand plan_command() {
  return {"plan",
          "Check a campaign, and show its settings, points, trials and time",
          "plan campaign.yaml",
          {campaign_argument(),
           site_option(),
           {"--base", "An opensm.conf, in place of the site's", "FILE"},
           json_switch()},
          show_plan};
}

}  // namespace ibccsweep
