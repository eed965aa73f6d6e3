#include "operate/merge.hpp"

#include "cli/subcommand.hpp"
#include "report/caveats.hpp"
#include "report/html/page.hpp"
#include "results/analysis/selection.hpp"
#include "support/log.hpp"
#include "support/terminal.hpp"

namespace ibccsweep {
namespace {

int merge_results(const Invocation& invocation) {
  const Strings names = invocation.all("DIR");
  const Results results = merge({names.begin(), names.end()}, invocation.at("--output"));
  if (results.last_attempts().size() < results.latest().planned_trials) {
    log::warning("some trials are in none of these; `run` on the merged directory adds them");
  }
  write_report_or_warn(results, invocation.at("--output"));
  print(tally(results) + '\n');
  note_caveats(results);
  return 0;
}

}  // namespace

Subcommand merge_command() {
  return {
      "merge",
      "Join the shards of a campaign in a new results directory",
      "merge shards/* -o results",
      {{.name = "DIR", .help = "The results of each shard", .required = true, .repeatable = true},
       {"-o,--output", "The new results directory", "DIR", true}},
      merge_results};
}

}  // namespace ibccsweep
