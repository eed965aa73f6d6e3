#include "cli/subcommand.hpp"
#include "index/index.hpp"
#include "report/rows.hpp"
#include "support/terminal.hpp"

namespace ibccsweep {
namespace {

int list_trials(const Invocation& invocation) {
  Selection selection{invocation.find("--where"), invocation.find("--sort")};
  if (const auto top = invocation.find("--top")) {
    selection.top = parse_integer("--top", *top, 1, 1'000'000'000);
  }
  const Results results = read_results(invocation.at("DIR"));
  const auto trials = select_trials(results, selection);
  print(invocation.has("--json") ? to_json(trial_rows(results, trials))
                                 : to_text(trial_overview(results, trials)));
  note_if_simulated(results, invocation.text_stream());
  return 0;
}

}  // namespace

Subcommand list_command() {
  return {"list",
          "Show the trials as a table",
          "list results --where 'threshold > 8' --sort 'netpipe_gbps desc' --top 5",
          {results_argument(),
           {"--where", "Only trials for which this expression holds", "EXPR"},
           {"--sort", "Order by this expression, with desc after it for the highest first", "EXPR"},
           {"--top", "Only the first N; without --sort, the N best by score", "N"},
           json_switch()},
          list_trials};
}

}  // namespace ibccsweep
