#include "sweep/time_limit.hpp"

#include <ctime>

#include "support/error.hpp"
#include "support/number.hpp"
#include "support/pattern.hpp"
#include "support/process/cleanup_note.hpp"
#include "support/signals.hpp"
#include "support/text.hpp"

namespace ibccsweep {

TimeLimit::TimeLimit(std::optional<Deadline> window_end, std::optional<WallTime> until,
                     const Cluster& cluster, const Testbed& testbed)
    : window_end_(window_end), until_(until), cluster_(cluster), testbed_(testbed) {
  if (const auto limit = end()) {
    margin_ = std::min<Seconds>(kCleanupTimeout, (*limit - Clock::now()) / 10);
  }
}

std::optional<Deadline> TimeLimit::end() const {
  const auto limit = cluster_.time_limit();
  return limit && (!window_end_ || limit < window_end_) ? limit : window_end_;
}

void TimeLimit::begin_trial(Seconds length) const {
  const auto limit = end();
  if (!limit) return;
  const auto reserve = std::chrono::ceil<Clock::duration>(testbed_.time_to_restore() + margin_);
  const Deadline last_moment = *limit - reserve;
  const WallTime last_on_the_wall = until_.value_or(WallTime::max()) - reserve;
  if (after(length) > last_moment || length > last_on_the_wall - std::chrono::system_clock::now()) {
    throw TimeIsUp();
  }
  stop_at(last_moment, last_on_the_wall);
}

Seconds time_until(std::string_view text, WallTime now) {
  static const Pattern moment(
      R"(^(?:(\d{4})-(\d\d)-(\d\d)[T ])?([01]?\d|2[0-3]):([0-5]\d)(?::([0-5]\d))?$)");
  const auto parts = moment.search(trim(text));
  if (!parts) {
    throw InputError("--until takes a local time such as 06:00 or '2031-05-17 06:00', not '{}'",
                     printable(text));
  }
  const auto part = [&](std::size_t group) {
    return static_cast<int>(to_unsigned(parts->at(group)).value_or(0));
  };
  const bool dated = !parts->at(1).empty();
  if (dated && !(std::chrono::year(part(1)) / part(2) / part(3)).ok()) {
    throw InputError("--until {}: there is no such day", text);
  }

  const std::time_t seconds = std::chrono::system_clock::to_time_t(now);
  for (int days_ahead = 0; days_ahead <= (dated ? 0 : 1); ++days_ahead) {
    std::tm local{};
    (void)localtime_r(&seconds, &local);
    if (dated) local = {.tm_mday = part(3), .tm_mon = part(2) - 1, .tm_year = part(1) - 1900};
    local.tm_mday += days_ahead;
    local.tm_hour = part(4);
    local.tm_min = part(5);
    local.tm_sec = part(6);
    local.tm_isdst = -1;  // the clocks may change overnight
    const double ahead = std::difftime(std::mktime(&local), seconds);
    const Seconds span = Seconds(ahead) - (now - std::chrono::system_clock::from_time_t(seconds));
    if (span > std::chrono::days(366)) {
      throw InputError("--until {} is more than a year away", text);
    }
    if (span.count() > 0) return span;
  }
  throw InputError("--until {} has passed; give a time in the future", text);
}

}  // namespace ibccsweep
