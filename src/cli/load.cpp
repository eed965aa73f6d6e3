#include "cli/subcommand.hpp"
#include "operate/site/hotspots.hpp"

namespace ibccsweep {
namespace {

int load_emulator(const Invocation& invocation) {
  print(feed_emulator(invocation.at("CAMPAIGN"), invocation.find("--workload")));
  return 0;
}

}  // namespace

Subcommand load_command() {
  return {"load",
          "Within emulate: make the counters rise as under a campaign's flows, to try hotspots",
          "load campaign.yaml",
          {campaign_argument(), {"--workload", "Which one; default: the first with flows", "NAME"}},
          load_emulator};
}

}  // namespace ibccsweep
