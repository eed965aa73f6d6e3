#include "results/import/import.hpp"

#include "cli/subcommand.hpp"
#include "report/html/page.hpp"
#include "results/analysis/selection.hpp"
#include "results/index/index.hpp"
#include "support/terminal.hpp"

namespace ibccsweep {
namespace {

int bring_in_study(const Invocation& invocation) {
  ImportRequest request{
      .index = invocation.at("INDEX"),
      .results = invocation.find("--results"),
      .direction = invocation.has("--minimize") ? Direction::minimize : Direction::maximize};
  request.objective =
      invocation.find(request.direction == Direction::maximize ? "--maximize" : "--minimize");
  if (const auto mark = invocation.find("--decimal")) {
    request.decimal_mark = kDecimalMarks.parse("--decimal", *mark);
  }
  if (invocation.has("--maximize") && invocation.has("--minimize")) {
    throw InputError("pass --maximize or --minimize, not both");
  }
  if (!request.results && (request.objective || request.decimal_mark)) {
    throw InputError("--maximize, --minimize and --decimal need --results CSV");
  }
  const Path directory = invocation.at("--output");
  const Results results =
      create_results(directory, [&](const Path& /*draft*/) { return import_study(request); });
  write_report_or_warn(results, directory);
  print(request.results ? tally(results) + '\n'
                        : fmt::format("Imported {}, with no results.\n",
                                      counted(results.trials.size(), "config")));
  return 0;
}

}  // namespace

Subcommand import_command() {
  return {"import",
          "Bring in a study that was made with LLNL's script",
          "import study/index --results study/results.csv -o results --maximize victim_gbps",
          {{.name = "INDEX", .help = "The script's index file", .required = true},
           {"-o,--output", "The new results directory", "DIR", true},
           {"--results", "A sheet with a row for each trial, and a column conf_file", "CSV"},
           {"--maximize", "The score, over the sheet's columns; default: the first with numbers",
            "EXPR"},
           {"--minimize", "The same, where lower is better", "EXPR"},
           {"--decimal", "point or comma, for a sheet whose numbers do not tell", "MARK"}},
          bring_in_study};
}

}  // namespace ibccsweep
