#include "cli/subcommand.hpp"
#include "index/index.hpp"
#include "report/rows.hpp"
#include "support/terminal.hpp"

namespace ibccsweep {
namespace {

enum class Format : std::uint8_t { csv, json };

constexpr Choices<Format, 2> kFormats{{"csv", "json"}};

int export_trials(const Invocation& invocation) {
  const Format format = kFormats.parse("--format", invocation.find("--format").value_or("csv"));
  const Results results = read_results(invocation.at("DIR"));
  const Table table = trial_rows(results, select_trials(results, {}));
  print(format == Format::csv ? to_csv(table) : to_json(table));
  note_if_simulated(results);
  return 0;
}

}  // namespace

Subcommand export_command() {
  return {"export",
          "Print one row per trial",
          "export results --format csv > results.csv",
          {results_argument(), {"--format", "csv (the default) or json", "FORMAT"}},
          export_trials};
}

}  // namespace ibccsweep
