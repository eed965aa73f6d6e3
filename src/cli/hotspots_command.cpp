// The command that watches a fabric's counters.

#include "cli/subcommand.hpp"
#include "operate/hotspots/hotspots.hpp"
#include "report/export/exports.hpp"
#include "report/html/page.hpp"
#include "report/terminal/views.hpp"
#include "support/signals.hpp"

namespace ibccsweep {
namespace {

void require_room_for_page(const std::string& page) {
  if (!try_read_file(page).value_or("<!DOCTYPE html>").starts_with("<!DOCTYPE html>") ||
      is_directory(Path(page))) {
    throw InputError(
        "{} is in the way, and is not a web page that may be overwritten; give --html another name",
        page);
  }
  if (!is_directory(absolute(Path(page)).parent_path())) {
    throw InputError("there is no directory for {}; create it, or give --html another path", page);
  }
}

int watch_counters(const Invocation& invocation) {
  if (invocation.has("--json") && invocation.has("--prometheus")) {
    throw InputError("pass --json or --prometheus, not both");
  }
  WatchRequest request{.site = invocation.at("SITE"),
                       .length = parse_duration("--for", invocation.find("--for").value_or("10s")),
                       .job_list = invocation.find("--job-list"),
                       .against = invocation.find("--against"),
                       .campaign = invocation.find("--campaign")};
  if (request.length < Seconds(0.1)) throw InputError("--for must be at least 100ms");
  if (const auto every = invocation.find("--every")) {
    request.every = parse_duration("--every", *every);
    if (request.every < Seconds(0.001)) throw InputError("--every must be at least 1ms");
    if (request.every > request.length) {
      throw InputError("--every is longer than the watch, which lasts {}; give a longer --for",
                       format_duration(request.length));
    }
  }
  const auto page = invocation.find("--html");
  if (page) require_room_for_page(*page);

  const auto render = [&](const HotspotReport& report) {
    if (invocation.has("--prometheus")) return to_prometheus(report);
    return invocation.has("--json") ? to_json(report) : to_text(report, paragraph_width());
  };
  RevisableOutput output;
  request.keep = [&](const HotspotReport& report) {
    if (output.can_revise()) output.print(render(report));
    if (page) replace_file(*page, to_html(report));
  };
  const HotspotReport report = watch_hotspots(request);
  {
    const Uninterruptible shield;
    // Ctrl-C also ends the reader of a pipe, and the page must not be lost with it.
    std::exception_ptr failure;
    try {
      if (page) replace_file(*page, to_html(report));
    } catch (const Error&) {
      failure = std::current_exception();
    }
    output.print(render(report));
    if (failure) std::rethrow_exception(failure);
  }
  throw_if_interrupted();
  return 0;
}

}  // namespace

Subcommand hotspots_command() {
  return {"hotspots",
          "Watch the counters, and name each episode of congestion, its job and its victims; "
          "changes nothing",
          "hotspots site.yaml --for 24h --html hotspots.html --campaign seen.yaml",
          {site_argument(),
           {"--for", "How long to watch; default 10s. Ctrl-C ends it with the result so far",
            "DURATION"},
           {"--every", "The time between readings; by default it suits --for and the fabric's size",
            "DURATION"},
           {"--job-list", "The running jobs as lines of id|user|name|hostlist, in place of squeue",
            "FILE"},
           {"--against", "What an earlier watch has printed with --json, to compare with", "FILE"},
           {"--html", "Also write a page with the timeline, the jobs and the trees", "FILE"},
           {"--campaign", "Also write the worst episodes as traffic for tune --traffic", "FILE"},
           json_switch(),
           {"--prometheus", "Print metrics for node_exporter's textfile collector"}},
          watch_counters};
}

}  // namespace ibccsweep
