#include "cli/subcommand.hpp"
#include "operate/site/deploy.hpp"
#include "report/table.hpp"

namespace ibccsweep {
namespace {

int undo_deploy(const Invocation& invocation) {
  const Path site = invocation.at("SITE");
  if (invocation.has("--history")) {
    const Table entries = history_of(site);
    print(entries.rows.empty() ? "Nothing has been deployed from this host.\n" : to_text(entries));
  } else {
    print(rollback(site, invocation.has("--yes")));
  }
  return 0;
}

}  // namespace

Subcommand rollback_command() {
  return {"rollback",
          "Undo the latest deploy: its files, OpenSM's memory and the ports",
          "rollback site.yaml",
          {site_argument(),
           {"-y,--yes", "Do not ask first"},
           {"--history", "Only list who has deployed and rolled back what"}},
          undo_deploy};
}

}  // namespace ibccsweep
