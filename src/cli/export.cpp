#include "cli/subcommand.hpp"
#include "report/caveats.hpp"
#include "report/export/exports.hpp"
#include "report/table.hpp"
#include "results/analysis/selection.hpp"
#include "results/index/index.hpp"
#include "support/terminal.hpp"

namespace ibccsweep {
namespace {

enum class Format : std::uint8_t { csv, json, junit, jedule };

constexpr Choices<Format, 4> kFormats{{"csv", "json", "junit", "jedule"}};

int export_trials(const Invocation& invocation) {
  const Format format = kFormats.parse("--format", invocation.find("--format").value_or("csv"));
  const Results results = read_results(invocation.at("DIR"));
  if (format == Format::junit || format == Format::jedule) {
    print(format == Format::junit ? to_junit(results) : to_jedule(results));
  } else {
    const Table table = trial_rows(results, select_trials(results, {}));
    print(format == Format::csv ? to_csv(table) : to_json(table));
  }
  note_caveats(results);
  return 0;
}

}  // namespace

Subcommand export_command() {
  return {"export",
          "Print the trials as rows, test cases or a timeline",
          "export results --format csv > results.csv",
          {results_argument(),
           {.name = "--format",
            .help = "csv (the default), json, junit or jedule",
            .value = "FORMAT",
            .offers = kFormats.all()}},
          export_trials};
}

}  // namespace ibccsweep
