#include "cli/subcommand.hpp"
#include "report/caveats.hpp"
#include "report/export/exports.hpp"
#include "report/terminal/views.hpp"
#include "results/index/index.hpp"
#include "support/terminal.hpp"

namespace ibccsweep {
namespace {

int show_point(const Invocation& invocation) {
  const Results results = read_results(invocation.at("DIR"));
  const PointView view(results, invocation.at("DIR"), invocation.at("POINT"));
  print(invocation.has("--json") ? to_json(view) : to_text(view));
  note_caveats(results, invocation.text_stream());
  return 0;
}

}  // namespace

Subcommand show_command() {
  return {"show",
          "Show one point in full",
          "show results 3",
          {results_argument(),
           {.name = "POINT", .help = "A point's number, cc-off or current", .required = true},
           json_switch()},
          show_point};
}

}  // namespace ibccsweep
