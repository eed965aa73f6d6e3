#include "cli/subcommand.hpp"
#include "index/index.hpp"
#include "report/comparison.hpp"
#include "report/rows.hpp"
#include "support/log.hpp"
#include "support/terminal.hpp"

namespace ibccsweep {
namespace {

int compare_runs(const Invocation& invocation) {
  const Results first = read_results(invocation.at("A"));
  const Results second = read_results(invocation.at("B"));
  const Comparison comparison(first, second, invocation.find("--metric").value_or("score"));
  print(invocation.has("--json") ? to_json(comparison) : to_text(comparison));
  for (const std::string& warning : comparison.warnings) log::warning("{}", warning);
  note_if_simulated(first.is_simulated() ? first : second, invocation.text_stream());
  return 0;
}

}  // namespace

Subcommand compare_command() {
  return {"compare",
          "Set the points of two runs side by side",
          "compare screen measured",
          {{.name = "A", .help = "A results directory", .required = true},
           {.name = "B", .help = "Another; differences are B less A", .required = true},
           {"--metric", "What to compare; default: the score", "NAME"},
           json_switch()},
          compare_runs};
}

}  // namespace ibccsweep
