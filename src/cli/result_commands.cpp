// The commands that read a results directory, and leave its records as they are.

#include "cli/subcommand.hpp"
#include "operate/winner_config.hpp"
#include "report/caveats.hpp"
#include "report/export/exports.hpp"
#include "report/html/page.hpp"
#include "report/table.hpp"
#include "report/terminal/views.hpp"
#include "results/analysis/best.hpp"
#include "results/analysis/recommendation.hpp"
#include "results/analysis/selection.hpp"
#include "results/index/index.hpp"
#include "support/log.hpp"
#include "support/signals.hpp"
#include "support/terminal.hpp"

namespace ibccsweep {
namespace {

void follow(const Path& directory) {
  const bool redraws = can_redraw(Stream::out);
  std::string shown;
  for (;;) {
    const auto start = Clock::now();
    const RunStatus view(directory);
    // Lines stop one column short of the window, because a wrapped line would spoil the redraw.
    const std::string text = to_text(view, window_width().value_or(std::string::npos) - 1);
    if (text != shown) {
      const auto lines = std::ranges::count(shown, '\n');
      if (lines > 0) print(redraws ? fmt::format("\x1b[{}A\x1b[J", lines) : "\n");
      print(shown = text);
    }
    if (view.state != RunState::running) return;
    // A large index is slow to read, so we pause in proportion and leave the processor to the run.
    pause_for(std::max<Seconds>(Seconds(0.5), 10 * (Clock::now() - start)));
  }
}

int show_status(const Invocation& invocation) {
  const Path directory = invocation.at("DIR");
  if (invocation.has("--json")) {
    print(to_json(RunStatus(directory)));
  } else if (invocation.has("--once")) {
    print(to_text(RunStatus(directory), window_width().value_or(std::string::npos)));
  } else {
    follow(directory);
  }
  return 0;
}

int list_trials(const Invocation& invocation) {
  const Selection selection{invocation.find("--where"), invocation.find("--sort"),
                            invocation.integer("--top", 1, 1'000'000'000)};
  const auto axes = invocation.find("--heatmap");
  if (axes && (selection.sort || selection.top || invocation.has("--trials"))) {
    throw InputError(
        "--heatmap takes --where and --metric, but not --sort, --top or --trials, because a heat "
        "map has no rows to sort or count");
  }
  if (!axes && invocation.has("--metric")) {
    throw InputError("--metric needs --heatmap X,Y, because it chooses what the heat map shows");
  }
  const Results results = read_results(invocation.at("DIR"));
  if (axes) {
    const HeatMap map(results, *axes, invocation.find("--metric"), selection.where);
    print(invocation.has("--json") ? to_json(with_caveats(map.table(), results))
                                   : draw(map, window_width(), wants_colour(Stream::out)));
  } else if (invocation.has("--json")) {
    print(to_json(trial_rows(results, selection)));
  } else {
    print(overview(results, selection, invocation.has("--trials"), window_width()));
  }
  note_unsettled(results, invocation.text_stream());
  note_caveats(results, invocation.text_stream());
  return 0;
}

int show_point(const Invocation& invocation) {
  const Results results = read_results(invocation.at("DIR"));
  const PointView view(results, invocation.at("DIR"), invocation.at("POINT"));
  print(invocation.has("--json") ? to_json(view) : to_text(view));
  note_caveats(results, invocation.text_stream());
  return 0;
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
  // The score of those trials counts only the victims. What the rest loses is for `tune` to judge.
  if (exists(directory / kRequestFile) && !results.is_simulated() && !invocation.has("--force")) {
    throw Error(
        "`tune` judges these measurements by more than their score, so the best score may be that "
        "of a harmful setting. Run the same `tune` command for its answer, or pass --force to rank "
        "by the score all the same.");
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
    throw InputError(
        "--pareto names no winner, so it cannot go with --conf or --snippet; pass only one of "
        "them");
  }
  if (invocation.has("--base") && !invocation.has("--conf")) {
    throw InputError(
        "--base needs --conf FILE, because it names the file that the new config starts from");
  }
  const Stream stream = invocation.has("--snippet") ? Stream::err : invocation.text_stream();
  const std::size_t rows = invocation.integer("--top", 1, Space::kMaxPoints).value_or(10);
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

int compare_runs(const Invocation& invocation) {
  const auto least = invocation.share("--fail-below");
  // A bare 95 is more likely a percentage without its sign than a demand for 95 times as much.
  if (least && (*least <= 0 || (*least > 2 && !contains(invocation.at("--fail-below"), '%')))) {
    throw InputError("--fail-below takes a share of the reference, such as 95% or 0.95, not {}",
                     invocation.at("--fail-below"));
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

int make_report(const Invocation& invocation) {
  const Path directory = invocation.at("DIR");
  write_report(read_results(directory), directory);
  print(report_of_trials(directory).string() + '\n');
  return 0;
}

enum class Format : std::uint8_t { csv, json, junit, jedule };

constexpr Choices<Format, 4> kFormats{{"csv", "json", "junit", "jedule"}};

int export_trials(const Invocation& invocation) {
  const Format format = kFormats.parse("--format", invocation.find("--format").value_or("csv"));
  const Results results = read_results(invocation.at("DIR"));
  if (format == Format::junit || format == Format::jedule) {
    print(format == Format::junit ? to_junit(results) : to_jedule(results));
  } else {
    const Table table = trial_rows(results, {});
    print(format == Format::csv ? to_csv(table) : to_json(table));
  }
  note_caveats(results);
  return 0;
}

}  // namespace

Subcommands result_commands() {
  return {
      {"status",
       "Follow a running campaign until it ends",
       "status results",
       {results_argument(),
        {"--once", "Print the run's status once, and do not follow it"},
        {"--json", "Print the run's status once, as JSON"}},
       show_status},
      {"list",
       "Show the trials as a table or a heat map",
       "list results --where 'threshold > 8' --sort 'victim_gbps desc' --top 5",
       {results_argument(),
        {"--where", "Show only the trials for which this expression holds", "EXPR"},
        {"--sort", "Order by this expression, with desc after it for the highest first", "EXPR"},
        {"--top", "Show only the first N rows; without --sort, those are the N best by score", "N"},
        {"--trials", "Show a row for each trial, instead of one row for all repeats of a point"},
        {"--heatmap", "Draw a metric over these two axes", "X,Y"},
        {"--metric", "The metric that the heat map shows; default: the score", "NAME"},
        json_switch()},
       list_trials},
      {"show",
       "Show one point in full",
       "show results 3",
       {results_argument(),
        {.name = "POINT", .help = "A point's number, cc-off or current", .required = true},
        json_switch()},
       show_point},
      {"best",
       "Name the winner, and say how sure that is",
       "best results --conf opensm.conf",
       {results_argument(),
        {"--conf", "Write the winner's opensm.conf, and show how it differs from the base", "FILE"},
        {"--force", "Write the --conf file even if the winner is no better than the baseline"},
        {"--base", "The opensm.conf that --conf starts from, in place of the run's base file",
         "FILE"},
        {"--snippet", "Print only the winner's CC lines, which are safe to share"},
        {"--pareto", "List the points that are the best trade-offs between these metrics", "A,B"},
        {"--top", "How many points to rank; default 10", "N"},
        json_switch()},
       name_best},
      {"compare",
       "Compare the points that two runs share",
       "compare screen measured",
       {{.name = "A", .help = "A results directory", .required = true},
        {.name = "B",
         .help = "Another results directory; each difference is B's value minus A's",
         .required = true},
        {"--metric", "What to compare; default: the score", "NAME"},
        {"--fail-below", "Exit 1 if a point of B is worse than this share of A's, such as 95%",
         "SHARE"},
        json_switch()},
       compare_runs},
      {"report",
       "Write DIR/report.html, which works off-line",
       "report results",
       {results_argument()},
       make_report},
      {"export",
       "Print the trials as rows, test cases or a timeline",
       "export results --format csv > results.csv",
       {results_argument(),
        {.name = "--format",
         .help = "csv (the default), json, junit or jedule",
         .value = "FORMAT",
         .offers = kFormats.all()}},
       export_trials},
  };
}

}  // namespace ibccsweep
