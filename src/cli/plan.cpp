#include "cli/subcommand.hpp"
#include "report/export/json_views.hpp"
#include "report/table.hpp"
#include "report/terminal/plan_view.hpp"
#include "support/log.hpp"
#include "support/terminal.hpp"
#include "workload/simulator.hpp"

namespace ibccsweep {
namespace {

int show_plan(const Invocation& invocation) {
  CampaignFiles files = invocation.campaign_files();
  files.live_config_optional = true;
  const Campaign campaign = load_campaign(files);
  if (const auto routes = campaign.simulates() ? campaign.required_site().fabric.routes : nullptr) {
    Simulator(campaign).check(*routes);
  }
  const Grid grid(campaign);
  const Plan plan(campaign, grid);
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
