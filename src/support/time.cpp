#include "support/time.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <ctime>
#include <optional>

#include "support/error.hpp"
#include "support/number.hpp"
#include "support/text.hpp"

namespace ibccsweep {
namespace {

struct Unit {
  std::string_view name;
  double seconds;
};

constexpr auto kUnits = std::to_array<Unit>({
    {"ns", 1e-9},
    {"us", 1e-6},
    {"\u00b5s", 1e-6},
    {"\u03bcs", 1e-6},
    {"ms", 1e-3},
    {"s", 1},
    {"sec", 1},
    {"m", 60},
    {"min", 60},
    {"h", 3600},
    {"d", 86400},
});

std::optional<Seconds> to_duration(std::string_view text) {
  constexpr std::string_view kDigits = "0123456789.";
  text = trim(text);
  if (text.empty()) return std::nullopt;

  Seconds total{0};
  while (!text.empty()) {
    const std::size_t digits = std::min(text.find_first_not_of(kDigits), text.size());
    const std::size_t end = std::min(text.find_first_of(kDigits, digits), text.size());
    const auto count = to_number(text.substr(0, digits));
    const auto* unit =
        std::ranges::find(kUnits, lower(trim(text.substr(digits, end - digits))), &Unit::name);
    if (!count || unit == kUnits.end()) return std::nullopt;
    total += Seconds(*count * unit->seconds);
    text.remove_prefix(end);
  }
  return total;
}

}  // namespace

bool has_time_unit(std::string_view text) { return to_duration(text).has_value(); }

Seconds parse_duration(std::string_view what, std::string_view text) {
  constexpr std::chrono::days kLongest{366};
  if (const auto span = to_duration(text)) {
    if (*span > kLongest) throw InputError("{} {} is longer than a year", what, text);
    return *span;
  }
  if (const auto bare = to_number(text); bare && *bare >= 0) {
    if (*bare == 0) return Seconds(0);
    throw InputError("{0} {1} has no unit; write {1}s, {1}ms or {1}m", what, trim(text));
  }
  throw InputError("{} \"{}\" is not a duration such as 150us, 40ms, 2.5s, 2m or 1h30m", what,
                   printable(text));
}

std::string format_duration(Seconds span) {
  const double seconds = span.count();
  if (seconds <= 0) return "0s";
  if (seconds < 0.9995e-3) return fmt::format("{:.3g}us", seconds * 1e6);
  if (seconds < 0.9995) return fmt::format("{:.3g}ms", seconds * 1e3);
  if (seconds < 59.95) return fmt::format("{:.3g}s", seconds);

  const auto whole = std::llround(seconds);
  const bool hours = whole >= 3600;
  const auto major = hours ? whole / 3600 : whole / 60;
  const auto minor = hours ? whole / 60 % 60 : whole % 60;
  return fmt::format("{}{}", major, hours ? 'h' : 'm') +
         (minor == 0 ? "" : fmt::format(" {}{}", minor, hours ? 'm' : 's'));
}

std::string format_timestamp(WallTime time) {
  const std::time_t seconds = std::chrono::system_clock::to_time_t(time);
  const auto millis = std::chrono::floor<std::chrono::milliseconds>(time.time_since_epoch());
  std::tm utc{};
  (void)gmtime_r(&seconds, &utc);
  return fmt::format("{}-{:02}-{:02}T{:02}:{:02}:{:02}.{:03}Z", utc.tm_year + 1900, utc.tm_mon + 1,
                     utc.tm_mday, utc.tm_hour, utc.tm_min, utc.tm_sec, millis.count() % 1000);
}

std::optional<WallTime> parse_timestamp(std::string_view text) {
  using namespace std::chrono;  // NOLINT(*-using-namespace)
  std::vector<int> parts;
  for (const auto part : words(text, "-T:.Z")) {
    const auto number = to_unsigned(part);
    if (!number || *number > 2200) return std::nullopt;
    parts.push_back(static_cast<int>(*number));
  }
  if (parts.size() != 7 || parts[0] < 1970) return std::nullopt;
  return sys_days(year(parts[0]) / parts[1] / parts[2]) + hours(parts[3]) + minutes(parts[4]) +
         seconds(parts[5]) + milliseconds(parts[6]);
}

}  // namespace ibccsweep
