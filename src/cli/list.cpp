#include "cli/subcommand.hpp"
#include "report/caveats.hpp"
#include "report/export/exports.hpp"
#include "report/table.hpp"
#include "report/terminal/views.hpp"
#include "results/index/index.hpp"
#include "support/terminal.hpp"

namespace ibccsweep {
namespace {

int list_trials(const Invocation& invocation) {
  Selection selection{invocation.find("--where"), invocation.find("--sort")};
  if (const auto top = invocation.find("--top")) {
    selection.top = parse_integer("--top", *top, 1, 1'000'000'000);
  }
  const auto axes = invocation.find("--heatmap");
  if (axes && (selection.sort || selection.top || invocation.has("--trials"))) {
    throw InputError("--heatmap takes --where and --metric, and has no rows to sort or count");
  }
  if (!axes && invocation.has("--metric")) throw InputError("--metric needs --heatmap X,Y");
  const Results results = read_results(invocation.at("DIR"));
  if (axes) {
    const HeatMap map(results, *axes, invocation.find("--metric"), selection.where);
    print(invocation.has("--json") ? to_json(with_caveats(map.table(), results))
                                   : draw(map, window_width(), wants_colour(Stream::out)));
  } else if (invocation.has("--json")) {
    print(to_json(trial_rows(results, select_trials(results, selection))));
  } else {
    print(overview(results, selection, {invocation.has("--trials"), window_width()}));
  }
  note_caveats(results, invocation.text_stream());
  return 0;
}

}  // namespace

Subcommand list_command() {
  return {"list",
          "Show the trials as a table or a heat map",
          "list results --where 'threshold > 8' --sort 'victim_gbps desc' --top 5",
          {results_argument(),
           {"--where", "Only trials for which this expression holds", "EXPR"},
           {"--sort", "Order by this expression, with desc after it for the highest first", "EXPR"},
           {"--top", "Only the first N; without --sort, the N best by score", "N"},
           {"--trials", "A row for each trial, in place of one for all repeats of a point"},
           {"--heatmap", "Draw a metric over these two axes", "X,Y"},
           {"--metric", "What to draw; default: the score", "NAME"},
           json_switch()},
          list_trials};
}

}  // namespace ibccsweep
