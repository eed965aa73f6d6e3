// The commands that read what other programs have written.

#include "campaign/yaml/site_reader.hpp"
#include "cli/subcommand.hpp"
#include "report/export/exports.hpp"
#include "report/html/page.hpp"
#include "report/table.hpp"
#include "report/terminal/views.hpp"
#include "results/analysis/selection.hpp"
#include "results/import/import.hpp"
#include "results/index/index.hpp"
#include "support/log.hpp"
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
    throw InputError(
        "--maximize, --minimize and --decimal need --results CSV, because they say how to read "
        "that sheet");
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

int parse_output(const Invocation& invocation) {
  const BenchmarkFormat& format = find_format(invocation.at("FORMAT"));
  ParserOptions options;
  if (const auto row = invocation.find("--row")) options.set_row(*row);
  options.warmup = invocation.integer("--warmup", 0, ParserOptions::kMostWarmup);
  if (const auto unit = invocation.find("--megabyte")) {
    options.megabyte = kMegabytes.parse("--megabyte", *unit);
  }
  format.check(options);

  const BenchmarkOutput output = format.parse(load_source(invocation.at("FILE"))->text(), options);
  print(to_json(output));
  for (const std::string& warning : output.warnings) log::warning("{}", warning);
  for (const std::string& problem : output.problems) log::error("{}", problem);
  return output.status == Completion::ok ? 0 : 1;
}

int summarize_dump(const Invocation& invocation) {
  const Topology topology = load_topology(invocation.at("FILE"));
  print(invocation.has("--json") ? to_json(topology) : to_text(topology));
  return 0;
}

}  // namespace

Subcommands import_commands() {
  return {
      {"import",
       "Bring in a study that was made with LLNL's script",
       "import study/index --results study/results.csv -o results --maximize victim_gbps",
       {{.name = "INDEX", .help = "The script's index file", .required = true},
        {"-o,--output", "The new results directory", "DIR", true},
        {"--results", "A sheet with a row for each trial, and a column conf_file", "CSV"},
        {"--maximize",
         "The score, as an expression of the sheet's columns; default: the first column with "
         "numbers",
         "EXPR"},
        {"--minimize", "Like --maximize, for a score where lower is better", "EXPR"},
        {"--decimal",
         "The sheet's decimal mark, point or comma, if its numbers could be read either way",
         "MARK"}},
       bring_in_study},
      {"parse",
       "Print a benchmark's output as JSON, in Gb/s and microseconds",
       "parse osu osu_bw.log --row 'bytes = 65536'",
       {{.name = "FORMAT",
         .help = join(format_names(), ", "),
         .required = true,
         .offers = format_names()},
        {.name = "FILE", .help = "What the benchmark printed", .required = true},
        {"--row", "Take the metrics from the last row for which this holds", "EXPR"},
        {"--warmup", "For lst: how many samples to leave out", "N"},
        {"--megabyte", "For lst: whether its MB is binary or decimal", "KIND"}},
       parse_output},
      {"topology",
       "Summarize a dump from ibnetdiscover or iblinkinfo",
       "topology fabric.topo",
       {{.name = "FILE",
         .help = "The dump, or '{fat_tree: {radix: 8, levels: 2}}'",
         .required = true},
        json_switch()},
       summarize_dump},
  };
}

}  // namespace ibccsweep
