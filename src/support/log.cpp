#include "support/log.hpp"

#include <fcntl.h>
#include <poll.h>
#include <spdlog/logger.h>
#include <spdlog/sinks/ansicolor_sink.h>
#include <spdlog/sinks/ostream_sink.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <memory>
#include <sstream>

#include "support/error.hpp"
#include "support/files.hpp"
#include "support/terminal.hpp"

namespace ibccsweep::log {
namespace {

spdlog::level::level_enum to_spdlog(Level level) {
  constexpr std::array kLevels{spdlog::level::debug, spdlog::level::info, spdlog::level::warn,
                               spdlog::level::err};
  return kLevels.at(static_cast<std::size_t>(level));
}

spdlog::logger make_logger(spdlog::sink_ptr sink) {
  spdlog::logger logger("ibccsweep", std::move(sink));
  logger.set_pattern("%Y-%m-%d %H:%M:%S.%e %^%l%$: %v");
  logger.set_level(spdlog::level::debug);
  logger.set_error_handler([](const std::string&) {});
  return logger;
}

class Screen {
 public:
  Level threshold = Level::info;

  void write(Level level, std::string_view message) {
    if (level < threshold || !is_read()) return;
    if (!status_line_.empty()) draw("");
    logger_.log(to_spdlog(level), spdlog::string_view_t(message.data(), message.size()));
    if (!status_line_.empty()) draw(status_line_);
  }

  void set_status_line(std::string line) {
    if (line != status_line_ && is_read()) draw(line);
    status_line_ = std::move(line);
  }

 private:
  static void draw(const std::string& line) {
    (void)std::fputs(("\r\x1b[K" + line).c_str(), stderr);
  }

  /// A slow reader gets a moment; one that has stalled gets nothing until it reads again.
  bool is_read() {
    pollfd stream{STDERR_FILENO, POLLOUT, 0};
    stalled_ = ::poll(&stream, 1, stalled_ ? 0 : 500) != 1;
    return !stalled_;
  }

  spdlog::logger logger_ = make_logger(std::make_shared<spdlog::sinks::ansicolor_stderr_sink_mt>(
      wants_colour(Stream::err) ? spdlog::color_mode::always : spdlog::color_mode::never));
  std::string status_line_;
  bool stalled_ = false;
};

class Copy {
 public:
  int holds = 0;

  void send_to(const Path& path) {
    path_ = path;
    file_.close();
  }

  void write(Level level, std::string_view message) {
    if (path_.empty()) return;
    logger_.log(to_spdlog(level), spdlog::string_view_t(message.data(), message.size()));
    flush();
  }

  void flush() {
    if (holds > 0 || waiting_.view().empty()) return;
    try {
      if (!file_) file_ = open_file(path_, O_WRONLY | O_CREAT | O_APPEND);
      write_all(file_.get(), waiting_.view(), path_);
    } catch (const Error&) {
      file_.close();  // and try afresh with the next message
    }
    waiting_.str("");
  }

 private:
  Path path_;
  Descriptor file_;
  std::ostringstream waiting_;
  spdlog::logger logger_ = make_logger(std::make_shared<spdlog::sinks::ostream_sink_mt>(waiting_));
};

Screen& screen() {
  static Screen instance;
  return instance;
}

Copy& file_copy() {
  static Copy instance;
  return instance;
}

}  // namespace

void set_threshold(Level level) { screen().threshold = level; }

void copy_to(const std::filesystem::path& file) { file_copy().send_to(file); }

HoldCopy::HoldCopy() { ++file_copy().holds; }

HoldCopy::~HoldCopy() {
  --file_copy().holds;
  file_copy().flush();
}

void set_status_line(std::string line) { screen().set_status_line(std::move(line)); }

void write(Level level, std::string_view message) {
  screen().write(level, message);
  file_copy().write(level, message);
}

void notice(std::string_view message) {
  file_copy().write(Level::info, message);
  (void)std::fputs(fmt::format("{}\n", message).c_str(), stderr);
}

void fatal(std::string_view message) {
  set_status_line("");
  file_copy().write(Level::error, message);
  (void)std::fputs(fmt::format("{}\n", message).c_str(), stderr);
}

}  // namespace ibccsweep::log
