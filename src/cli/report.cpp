#include "cli/subcommand.hpp"
#include "report/html/page.hpp"
#include "results/index/index.hpp"
#include "support/terminal.hpp"

namespace ibccsweep {
namespace {

int make_report(const Invocation& invocation) {
  const Path directory = invocation.at("DIR");
  write_report(read_results(directory), directory);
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
