#include "cli/subcommand.hpp"
#include "report/caveats.hpp"
#include "report/export/exports.hpp"
#include "report/terminal/views.hpp"
#include "results/index/index.hpp"
#include "support/log.hpp"
#include "support/terminal.hpp"

namespace ibccsweep {
namespace {

int compare_runs(const Invocation& invocation) {
  std::optional<double> least;
  if (const auto share = invocation.find("--fail-below")) {
    least = parse_share("--fail-below", *share);
  }
  const Results first = read_results(invocation.at("A"));
  const Results second = read_results(invocation.at("B"));
  const Comparison comparison(first, second, invocation.find("--metric").value_or("score"), least);
  print(invocation.has("--json") ? to_json(comparison) : to_text(comparison));
  for (const std::string& warning : comparison.warnings) log::warning("{}", warning);
  note_caveats(first.is_simulated() || first.lacks_verification() ? first : second,
               invocation.text_stream());
  for (const std::string& regression : comparison.regressions) log::error("{}", regression);
  return comparison.regressions.empty() ? 0 : 1;
}

}  // namespace

Subcommand compare_command() {
  return {"compare",
          "Set the points of two runs side by side",
          "compare screen measured",
          {{.name = "A", .help = "A results directory", .required = true},
           {.name = "B", .help = "Another; differences are B less A", .required = true},
           {"--metric", "What to compare; default: the score", "NAME"},
           {"--fail-below", "Exit 1 if a point of B is worse than this share of A's, such as 95%",
            "SHARE"},
           json_switch()},
          compare_runs};
}

}  // namespace ibccsweep
