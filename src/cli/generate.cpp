#include "operate/generate.hpp"

#include "campaign/campaign.hpp"
#include "cli/subcommand.hpp"
#include "support/log.hpp"
#include "support/terminal.hpp"

namespace ibccsweep {
namespace {

int write_configs(const Invocation& invocation) {
  const Campaign campaign = load_campaign(invocation.campaign_files());

  const Grid grid(campaign);
  for (const std::string& warning : campaign_warnings(campaign)) log::warning("{}", warning);
  const Path directory = invocation.at("--output");
  generate(campaign, grid, directory);
  print(fmt::format("Wrote {} to {}, with index and index.csv beside it.\n",
                    counted(grid.points(), "config"), (directory / "conf").string()));
  return 0;
}

}  // namespace

Subcommand generate_command() {
  return {"generate",
          "Write an opensm.conf for each point, and an index of them",
          "generate campaign.yaml --base /etc/opensm/opensm.conf -o variants",
          {campaign_argument(),
           {"-o,--output", "Where to write", "DIR", true},
           {"--base", "The opensm.conf to start from, in place of the site's", "FILE"},
           site_option()},
          write_configs};
}

}  // namespace ibccsweep
