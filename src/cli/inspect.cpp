#include "operate/site/inspect.hpp"

#include "cli/subcommand.hpp"
#include "report/export/exports.hpp"
#include "report/terminal/views.hpp"

namespace ibccsweep {
namespace {

int show_ports(const Invocation& invocation) {
  if (invocation.has("--json") && invocation.has("--prometheus")) {
    throw InputError("pass --json or --prometheus, not both");
  }
  const Inspection found = inspect(invocation.at("SITE"), invocation.find("--against"));
  if (invocation.has("--prometheus")) {
    print(to_prometheus(found, std::chrono::system_clock::now()));
  } else {
    print(invocation.has("--json") ? to_json(found) : to_text(found, paragraph_width()));
  }
  return found.drift.empty() ? 0 : 1;
}

}  // namespace

Subcommand inspect_command() {
  return {"inspect",
          "Show the CC settings of every port, and exit 1 if they differ from the config; changes "
          "nothing",
          "inspect site.yaml",
          {site_argument(),
           {"--against", "An opensm.conf to compare with, in place of the site's own", "CONF"},
           json_switch(),
           {"--prometheus", "Print metrics for node_exporter's textfile collector"}},
          show_ports};
}

}  // namespace ibccsweep
