#include "sweep/reparse.hpp"

#include "cli/subcommand.hpp"
#include "operate/campaign_run.hpp"
#include "report/caveats.hpp"
#include "report/html/page.hpp"
#include "results/analysis/selection.hpp"
#include "support/terminal.hpp"

namespace ibccsweep {
namespace {

int read_again(const Invocation& invocation) {
  CampaignFiles files = invocation.campaign_files();
  files.live_config_optional = true;
  const Campaign campaign = load_campaign(files);
  Index index(invocation.at("DIR"));
  if (index.results().runs.empty()) throw InputError("{} holds no results", invocation.at("DIR"));
  reparse(index, campaign);
  write_report_or_warn(index.results(), index.directory());
  const RunOutcome outcome = outcome_of(index.results());
  print(outcome.tally + '\n');
  note_caveats(index.results());
  return outcome.passed ? 0 : 1;
}

}  // namespace

Subcommand reparse_command() {
  return {"reparse",
          "Recompute metrics, scores and expectations from the stored output",
          "reparse results campaign.yaml",
          {results_argument(), campaign_argument(), site_option()},
          read_again};
}

}  // namespace ibccsweep
