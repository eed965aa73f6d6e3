#include "support/log.hpp"

#include <fcntl.h>
#include <spdlog/logger.h>
#include <spdlog/sinks/ansicolor_sink.h>
#include <spdlog/sinks/basic_file_sink.h>

#include <array>
#include <cstdio>
#include <memory>

#include "support/terminal.hpp"

namespace ibccsweep::log {
namespace {

constexpr const char* kPattern = "%Y-%m-%d %H:%M:%S.%e %^%l%$: %v";

spdlog::level::level_enum to_spdlog(Level level) {
  constexpr std::array kLevels{spdlog::level::debug, spdlog::level::info, spdlog::level::warn,
                               spdlog::level::err};
  return kLevels.at(static_cast<std::size_t>(level));
}

struct State {
  State() {
    const auto colour = wants_colour(Stream::err) ? spdlog::color_mode::always  //
                                                  : spdlog::color_mode::never;
    logger.sinks().push_back(std::make_shared<spdlog::sinks::ansicolor_stderr_sink_mt>(colour));
    logger.sinks().front()->set_level(spdlog::level::info);
    logger.set_pattern(kPattern);
    logger.set_level(spdlog::level::debug);
    logger.flush_on(spdlog::level::debug);
    logger.set_error_handler([](const std::string&) {});
  }

  spdlog::logger logger{"ibccsweep"};
  std::string status_line;
};

State& state() {
  static State instance;
  return instance;
}

void draw(const std::string& line) { (void)std::fputs(("\r\x1b[K" + line).c_str(), stderr); }

}  // namespace

void set_threshold(Level level) { state().logger.sinks().front()->set_level(to_spdlog(level)); }

void copy_to(const std::filesystem::path& file) {
  spdlog::file_event_handlers events;
  events.after_open = [](const std::string&, std::FILE* stream) {
    ::fcntl(::fileno(stream), F_SETFD, FD_CLOEXEC);
  };
  try {
    auto sink = std::make_shared<spdlog::sinks::basic_file_sink_mt>(file.string(), false, events);
    sink->set_pattern(kPattern);
    state().logger.sinks().resize(1);
    state().logger.sinks().push_back(std::move(sink));
  } catch (const spdlog::spdlog_ex& failure) {
    warning("no log file: {}", failure.what());
  }
}

void set_status_line(std::string line) {
  if (line != state().status_line) draw(line);
  state().status_line = std::move(line);
}

void write(Level level, std::string_view message) {
  const bool redraw =
      !state().status_line.empty() && state().logger.sinks().front()->should_log(to_spdlog(level));
  if (redraw) draw("");
  state().logger.log(to_spdlog(level), spdlog::string_view_t(message.data(), message.size()));
  if (redraw) draw(state().status_line);
}

void fatal(std::string_view message) {
  set_status_line("");
  (void)std::fputs(fmt::format("{}\n", message).c_str(), stderr);
  state().logger.sinks().front()->set_level(spdlog::level::off);
  write(Level::error, message);
}

}  // namespace ibccsweep::log
