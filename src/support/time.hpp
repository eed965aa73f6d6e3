#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

namespace ibccsweep {

using Seconds = std::chrono::duration<double>;
using Clock = std::chrono::steady_clock;
using Deadline = Clock::time_point;
using WallTime = std::chrono::system_clock::time_point;

inline Deadline after(Seconds span) {
  return Clock::now() + std::chrono::duration_cast<Clock::duration>(span);
}

inline bool passed(Deadline deadline) { return Clock::now() >= deadline; }

/// Whether `text` is written as a number with a unit of time.
bool has_time_unit(std::string_view text);

/// `150us`, `2.5 s`, `1h30m`. A bare number other than 0 is refused as ambiguous.
Seconds parse_duration(std::string_view what, std::string_view text);

/// `40ms`, `2.5s`, `3m 20s`, `27h 18m`: rounded, for people.
std::string format_duration(Seconds span);

/// ISO 8601 in UTC, with milliseconds.
std::string format_timestamp(WallTime time);

/// Reads what format_timestamp writes, and returns nothing for other text.
std::optional<WallTime> parse_timestamp(std::string_view text);

}  // namespace ibccsweep
