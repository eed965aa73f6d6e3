#include "results/analysis/best.hpp"

#include "cli/subcommand.hpp"
#include "operate/winner_config.hpp"
#include "report/caveats.hpp"
#include "report/export/exports.hpp"
#include "report/table.hpp"
#include "report/terminal/views.hpp"
#include "results/analysis/recommendation.hpp"
#include "results/index/index.hpp"
#include "support/log.hpp"
#include "support/terminal.hpp"

namespace ibccsweep {
namespace {

std::size_t rows_wanted(const Invocation& invocation) {
  return parse_integer("--top", invocation.find("--top").value_or("10"), 1, Space::kMaxPoints);
}

/// The verdict and what was done come first, since the details can fill a screen.
std::string written_text(const Best& view, const std::string& file, const std::string& difference) {
  return fmt::format("{}\nWrote {}.\n\n{}\n{}", verdict_of(view), file, details_of(view),
                     difference);
}

void name_winner(const Invocation& invocation, const Best& view) {
  const Results& results = view.results;
  const auto deployment = [&] {
    return PointConfig(results.latest(), view.conclusion.winner->slot.axes);
  };
  const auto file = invocation.find("--conf");
  const Path directory = invocation.at("DIR");
  const bool is_of_tune = exists(directory / kRecommendationFile);
  if (file && is_of_tune && !results.is_simulated() && !invocation.has("--force")) {
    throw Error(
        "`tune` has judged these measurements by more than their score, and has written tuned.conf "
        "if it recommends a change. To have the config with the best score all the same, pass "
        "--force.");
  }
  if (file && view.conclusion.outcome == Outcome::no_better && !invocation.has("--force")) {
    throw Error("{}\nNothing was written. To have that config all the same, pass --force.",
                verdict_of(view));
  }
  std::string difference;
  if (file) {
    const auto rendered =
        deployment().render(*file, invocation.find("--base"), provenance_of(results, directory));
    for (const std::string& warning : rendered.base.warnings()) log::warning("{}", warning);
    rendered.write();
    difference = rendered.difference;
  }
  if (invocation.has("--snippet")) {
    print(deployment().snippet());
    if (view.conclusion.outcome != Outcome::better) log::warning("{}", verdict_of(view));
  } else if (invocation.has("--json")) {
    print(to_json(view));
  } else if (is_of_tune) {
    print(
        fmt::format("`tune` has chosen from these trials, and its answer opens {}.\n{}Its last "
                    "candidates were:\n\n{}",
                    (directory / "report.html").string(),
                    file ? fmt::format("Wrote {}, with the first candidate below. It need not be "
                                       "what `tune` recommends.\n",
                                       *file)
                         : "",
                    details_of(view)));
    print(difference);
  } else {
    print(file ? written_text(view, *file, difference) : to_text(view));
  }
  for (const std::string& warning : view.warnings) log::warning("{}", printable(warning));
}

int name_best(const Invocation& invocation) {
  const auto aims = invocation.find("--pareto");
  if (aims && (invocation.has("--conf") || invocation.has("--snippet"))) {
    throw InputError("--pareto names no winner, so there is none for --conf or --snippet");
  }
  if (invocation.has("--base") && !invocation.has("--conf")) {
    throw InputError("--base needs --conf FILE");
  }
  const Stream stream = invocation.has("--snippet") ? Stream::err : invocation.text_stream();
  const std::size_t rows = rows_wanted(invocation);
  const Results results = read_results(invocation.at("DIR"));
  if (aims) {
    const Table front = pareto_table(results, *aims);
    print(invocation.has("--json") ? to_json(with_caveats(front, results)) : to_text(front));
  } else {
    name_winner(invocation, Best(results, rows));
  }
  note_caveats(results, stream);
  return 0;
}

}  // namespace

Subcommand best_command() {
  return {
      "best",
      "Name the winner, and say how sure that is",
      "best results --conf opensm.conf",
      {results_argument(),
       {"--conf", "Write the winner's opensm.conf, and show how it differs from the base", "FILE"},
       {"--force", "Write it even if the winner is no better than the baseline"},
       {"--base", "The file to start from, in place of the run's own", "FILE"},
       {"--snippet", "Print only the winner's CC lines, which are safe to share"},
       {"--pareto", "List the points that trade these metrics off", "A,B"},
       {"--top", "How many points to rank; default 10", "N"},
       json_switch()},
      name_best};
}

}  // namespace ibccsweep
