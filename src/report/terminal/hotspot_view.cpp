#include <fmt/core.h>

#include "report/hotspot_wording.hpp"
#include "report/terminal/views.hpp"

namespace ibccsweep {

std::string to_text(const HotspotReport& report, std::size_t width) {
  constexpr std::size_t kMostEpisodes = 8;
  constexpr std::size_t kMostRows = 10;
  std::string text = wrapped(verdict_of(report), width);
  if (report.change) {
    text += '\n' + wrapped(verdict_of(*report.change), width);
    if (!report.change->rows.empty()) {
      text += '\n' + fitted(table_of(*report.change, kMostRows), width, {}, {});
    }
  }
  if (!report.jobs.empty()) {
    text += '\n' + fitted(table_of_jobs(report, kMostRows), width, {}, {});
    if (report.users.size() < report.jobs.size()) {
      text += '\n' + to_text(table_of_users(report, kMostRows));
    }
    text += '\n' + wrapped(kWaitingLegend, width);
  }

  std::vector<std::size_t> shown = report.worst_first();
  shown.resize(std::min(shown.size(), kMostEpisodes));
  std::ranges::sort(shown);
  for (const std::size_t place : shown) {
    const Episode& episode = report.episodes[place];
    text += fmt::format("\n{}\n", describe_time(report, episode));
    for (const std::string& line : describe_episode(report, episode)) text += indented(line, width);
  }
  if (shown.size() < report.episodes.size() || report.jobs.size() > kMostRows) {
    text +=
        '\n' +
        wrapped("These are the worst episodes and jobs. --html and --json have the others.", width);
  }
  for (const std::string& note : closing_notes(report)) text += '\n' + wrapped(note, width);
  return text;
}

}  // namespace ibccsweep
