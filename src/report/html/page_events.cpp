#include "report/html/page_details.hpp"
#include "support/secrets.hpp"

namespace ibccsweep {
namespace {

/// Returns the whole lines within the last MiB of the file.
std::string end_of(const Path& file) {
  constexpr std::uintmax_t kMostBytes = 1 << 20;
  const std::uintmax_t size = file_size(file);
  if (size <= kMostBytes) return read_file(file, kMostBytes);
  std::string text = read_part(file, size - kMostBytes, kMostBytes);
  return text.erase(0, text.find('\n') + 1);
}

/// Returns null unless `line` is an error, or is about a restore.
Json event_in(std::string_view line) {
  constexpr std::size_t kTimeLength = std::string_view("2026-01-31 23:59:59").size();
  constexpr std::size_t kLevelStart = kTimeLength + std::string_view(".000 ").size();
  constexpr std::size_t kLongestLine = 2000;
  const std::size_t colon = line.find(": ", kLevelStart);
  if (colon == std::string_view::npos) return nullptr;
  const std::string_view level = line.substr(kLevelStart, colon - kLevelStart);
  const std::string_view text = line.substr(colon + 2);
  if (level != "error" && !(level == "info" && text.starts_with("restor"))) return nullptr;
  return Json::array(
      {line.substr(0, kTimeLength), level, Redactor()(std::string(text)).substr(0, kLongestLine)});
}

}  // namespace

Json run_events(const Path& directory) {
  constexpr std::size_t kMostEvents = 50;
  Json events = Json::array();
  const Path file = directory / "run.log";
  if (!is_own_file(file)) return events;
  std::string log;
  try {
    log = end_of(file);
  } catch (const std::runtime_error& error) {
    events.push_back(Json::array({"", "error", error.what()}));
  }
  for (const auto line : split(log, '\n')) {
    if (Json event = event_in(line); !event.is_null()) events.push_back(std::move(event));
    if (events.size() > kMostEvents) events.erase(0);
  }
  return events;
}

}  // namespace ibccsweep
