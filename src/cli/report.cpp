#include "cli/subcommand.hpp"
#include "report/html/page.hpp"
#include "results/index/index.hpp"
#include "support/terminal.hpp"

namespace ibccsweep {
namespace {

int make_report(const Invocation& invocation) {
  const Path directory = invocation.at("DIR");
  // Never freed: the program ends here, and freeing a large run takes a tenth of its time.
  static const Results* results = nullptr;
  results = new Results(read_results(directory));
  write_report(*results, directory);
  print((directory / kReportFile).string() + '\n');
  return 0;
}

}  // namespace

Subcommand report_command() {
  return {"report",
          "Write DIR/report.html, which works off-line",
          "report results",
          {results_argument()},
          make_report};
}

}  // namespace ibccsweep
