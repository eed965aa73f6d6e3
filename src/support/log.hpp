#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <utility>

// Timestamped messages on standard error. A destination that fails is ignored, and so is a standard
// error that nobody reads: neither a full disk nor Ctrl-S may stop a clean-up.
namespace ibccsweep::log {

enum class Level : std::uint8_t { debug, info, warning, error };

/// The least level that reaches standard error.
void set_threshold(Level level);

/// Also appends every message, debug ones too, to `file`.
void copy_to(const std::filesystem::path& file);

/// While a HoldCopy exists, messages for the log file wait in memory, because that file may be on a
/// file system that hangs until the fabric is restored.
class HoldCopy {
 public:
  HoldCopy();
  HoldCopy(const HoldCopy&) = delete;
  HoldCopy& operator=(const HoldCopy&) = delete;
  ~HoldCopy();
};

/// Keeps `line` below the messages on a terminal; an empty line removes it.
void set_status_line(std::string line);

void write(Level level, std::string_view message);

/// Logs the message that we exit with. Standard error gets it without a timestamp, so that editors
/// can follow a `file:line:` at its start.
void fatal(std::string_view message);

/// Prints a remark about a result, without a timestamp and whatever the threshold is.
void notice(std::string_view message);

template <typename... Args>
void debug(fmt::format_string<Args...> format, Args&&... args) {
  write(Level::debug, fmt::format(format, std::forward<Args>(args)...));
}

template <typename... Args>
void info(fmt::format_string<Args...> format, Args&&... args) {
  write(Level::info, fmt::format(format, std::forward<Args>(args)...));
}

template <typename... Args>
void warning(fmt::format_string<Args...> format, Args&&... args) {
  write(Level::warning, fmt::format(format, std::forward<Args>(args)...));
}

template <typename... Args>
void error(fmt::format_string<Args...> format, Args&&... args) {
  write(Level::error, fmt::format(format, std::forward<Args>(args)...));
}

}  // namespace ibccsweep::log
