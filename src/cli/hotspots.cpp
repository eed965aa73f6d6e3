#include "operate/site/hotspots.hpp"

#include "cli/subcommand.hpp"
#include "report/export/exports.hpp"
#include "report/html/page.hpp"
#include "report/terminal/views.hpp"

namespace ibccsweep {
namespace {

int watch_counters(const Invocation& invocation) {
  const Seconds length = parse_duration("--for", invocation.find("--for").value_or("10s"));
  if (length < Seconds(0.1)) throw InputError("--for must be at least 100ms");
  const auto page = invocation.find("--html");
  if (page && !try_read_file(*page).value_or("<!DOCTYPE html>").starts_with("<!DOCTYPE html>")) {
    throw InputError("{} is in the way; give --html another name", *page);
  }
  if (page && !is_directory(absolute(Path(*page)).parent_path())) {
    throw InputError("there is no directory for {}", *page);
  }
  const HotspotReport report =
      find_hotspots(invocation.at("SITE"), length, invocation.find("--campaign"));
  print(invocation.has("--json") ? to_json(report) : to_text(report, paragraph_width()));
  if (page) replace_file(*page, to_html(report));
  return 0;
}

}  // namespace

Subcommand hotspots_command() {
  return {
      "hotspots",
      "Watch the counters, and name the roots of congestion and their victims; changes nothing",
      "hotspots site.yaml --for 30s --html hotspots.html",
      {site_argument(),
       {"--for", "How long to watch; default 10s", "DURATION"},
       {"--html", "Also draw the congestion trees in a page that works off-line", "FILE"},
       {"--campaign", "Also write the worst hotspot as a campaign for the packet model", "FILE"},
       json_switch()},
      watch_counters};
}

}  // namespace ibccsweep
