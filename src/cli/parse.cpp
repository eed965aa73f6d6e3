#include "cli/subcommand.hpp"
#include "report/export/exports.hpp"
#include "support/log.hpp"
#include "support/terminal.hpp"

namespace ibccsweep {
namespace {

int parse_output(const Invocation& invocation) {
  const BenchmarkFormat& format = find_format(invocation.at("FORMAT"));
  ParserOptions options;
  if (const auto row = invocation.find("--row")) options.set_row(*row);
  if (const auto warmup = invocation.find("--warmup")) {
    options.warmup = parse_integer("--warmup", *warmup, 0, ParserOptions::kMostWarmup);
  }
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

}  // namespace

Subcommand parse_command() {
  return {"parse",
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
          parse_output};
}

}  // namespace ibccsweep
