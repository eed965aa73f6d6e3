// The commands that look at a site, recommend settings for it, and install them.

#include "cli/fabric_flags.hpp"
#include "cli/subcommand.hpp"
#include "operate/site/deploy.hpp"
#include "operate/site/inspect.hpp"
#include "operate/tune/tune.hpp"
#include "report/export/exports.hpp"
#include "report/table.hpp"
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

int recommend(const Invocation& invocation) {
  tuning::TuneRequest request{.fabric = fabric_options(invocation, invocation.at("TOPOLOGY")),
                              .directory = invocation.at("--output"),
                              .confirmed = invocation.has("--yes")};
  if (const auto share = invocation.share("--tolerate")) {
    if (*share < 0 || *share >= 1) {
      throw InputError("--tolerate takes a share below 100%, such as 3% or 0.03, not {}",
                       printable(invocation.at("--tolerate")));
    }
    request.tolerance = *share;
  }
  if (const auto span = invocation.find("--for")) {
    request.window_end = after(parse_duration("--for", *span));
  }
  if (const auto trials = invocation.integer("--budget", 10, 100'000)) {
    request.budget = static_cast<unsigned>(*trials);
  }
  const Recommendation answer = tuning::tune(request);
  print(invocation.has("--json") ? to_json(answer) : to_text(answer, paragraph_width()));
  return 0;
}

int install_config(const Invocation& invocation) {
  print(deploy({invocation.at("CONF"), invocation.at("--site"), invocation.has("--yes"),
                invocation.has("--unmeasured")}));
  return 0;
}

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

Subcommands site_commands() {
  return {
      {"inspect",
       "Show the CC settings of every port, and exit 1 if they differ from the config; changes "
       "nothing",
       "inspect site.yaml",
       {site_argument(),
        {"--against", "An opensm.conf to compare with, in place of the site's own", "CONF"},
        json_switch(),
        {"--prometheus", "Print metrics for node_exporter's textfile collector"}},
       show_ports},
      hotspots_command(),
      {"tune",
       "Recommend a cure for congestion that slows nothing else: tuned CC, CC off, or an SL for "
       "storage",
       "tune fabric.topo -o tuned",
       with_fabric_flags(
           {{.name = "TOPOLOGY",
             .help =
                 "An ibnetdiscover dump, to simulate; or a site file, to measure the best settings "
                 "there too",
             .required = true},
            {"-o,--output", "The results directory; the same command resumes it", "DIR", true},
            {.name = "--against",
             .help = "One more config to weigh, such as a vendor's; may be repeated",
             .value = "CONF",
             .repeatable = true},
            {"--tolerate", "The loss allowed in any scenario; default 3%", "SHARE"},
            {"--for", "Stop after this long, with the fabric back as it was", "DURATION"},
            {"--budget", "Trials for the search, at least 10; default 150 to 250", "N"},
            {"-y,--yes", "Do not ask before changing a site's fabric"},
            json_switch()}),
       recommend},
      {"deploy",
       "Install a config for good, verify every port, and undo it if that fails",
       "deploy tuned/tuned.conf --site site.yaml",
       {{.name = "CONF", .help = "The opensm.conf that tune or best has written", .required = true},
        {"--site", "The site file", "FILE", true},
        {"-y,--yes", "Do not ask before changing the fabric"},
        {"--unmeasured",
         "Accept settings that were only simulated, or were edited after they were judged"}},
       install_config},
      {"rollback",
       "Undo the latest deploy: its files, OpenSM's memory and the ports",
       "rollback site.yaml",
       {site_argument(),
        {"-y,--yes", "Do not ask before changing the fabric"},
        {"--history", "Only list who has deployed and rolled back what"}},
       undo_deploy},
  };
}

}  // namespace ibccsweep
