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

/// While one exists, messages for that file wait in memory. It may lie on a file system that hangs
/// until the fabric is restored.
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

/// The message that we exit with. Standard error gets it bare, so that editors can follow a
/// `file:line:` at its start.
void fatal(std::string_view message);

/// A remark that belongs with a result. It is bare too, and no threshold hides it.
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
