#include "support/log.hpp"

#include <poll.h>
#include <spdlog/logger.h>
#include <spdlog/sinks/ansicolor_sink.h>
#include <spdlog/sinks/ringbuffer_sink.h>
#include <spdlog/sinks/stdout_sinks.h>

#include <array>
#include <cstdio>

#include "support/terminal.hpp"

namespace ibccsweep::log {
namespace {

constexpr const char* kPattern = "%Y-%m-%d %H:%M:%S.%e %^%l%$: %v";

spdlog::level::level_enum to_spdlog(Level level) {
  constexpr std::array kLevels{spdlog::level::debug, spdlog::level::info, spdlog::level::warn,
                               spdlog::level::err};
  return kLevels.at(static_cast<std::size_t>(level));
}

/// Extends spdlog's sink for standard error in two ways: it keeps a status line below the messages,
/// and it never waits for a terminal that has stopped reading.
class ScreenSink : public spdlog::sinks::ansicolor_stderr_sink_st {
 public:
  ScreenSink()
      : ansicolor_stderr_sink(wants_colour(Stream::err) ? spdlog::color_mode::always
                                                        : spdlog::color_mode::never) {
    set_level(spdlog::level::info);
  }

  void log(const spdlog::details::log_msg& message) override {
    if (!is_read()) return;
    if (!status_line_.empty()) draw("");
    ansicolor_stderr_sink::log(message);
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

  /// Waits up to 500 ms for standard error to take output, but not again while it stays stalled.
  bool is_read() {
    pollfd stream{STDERR_FILENO, POLLOUT, 0};
    stalled_ = ::poll(&stream, 1, stalled_ ? 0 : 500) != 1;
    return !stalled_;
  }

  std::string status_line_;
  bool stalled_ = false;
};

/// One logger, whose first sink is the screen. The second, if there is one, is the file or a buffer
/// that stands in for it.
struct Log {
  std::shared_ptr<ScreenSink> screen = std::make_shared<ScreenSink>();
  spdlog::logger logger{"ibccsweep", screen};
  std::filesystem::path path;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file{nullptr, std::fclose};
  std::shared_ptr<spdlog::sinks::ringbuffer_sink_st> held;
  int holds = 0;

  Log() {
    logger.set_pattern(kPattern);
    logger.set_level(spdlog::level::debug);
    logger.set_error_handler([](const std::string&) {});
  }

  void set_second_sink(const spdlog::sink_ptr& sink) {
    logger.sinks().resize(1);
    if (!sink) return;
    sink->set_pattern(kPattern);
    logger.sinks().push_back(sink);
  }

  /// Opens the log file. spdlog's own file sink is not used, because a restarted OpenSM would
  /// inherit its descriptor, and because it would create the results directory.
  void open_file() {
    set_second_sink(nullptr);
    if (!file && !path.empty()) file.reset(std::fopen(path.c_str(), "ae"));
    using FileSink = spdlog::sinks::stdout_sink_base<spdlog::details::console_nullmutex>;
    if (file) set_second_sink(std::make_shared<FileSink>(file.get()));
  }

  /// Writes the message to the second sink only, and not to the screen.
  void copy(const spdlog::details::log_msg& message) {
    try {
      if (logger.sinks().size() > 1) logger.sinks().back()->log(message);
    } catch (const spdlog::spdlog_ex&) {  // NOLINT(*-empty-catch): a full disk must stop nothing
    }
  }
};

Log& the_log() {
  static Log instance;
  return instance;
}

void write_bare(Level level, std::string_view message) {
  the_log().copy({"", to_spdlog(level), {message.data(), message.size()}});
  (void)std::fputs(fmt::format("{}\n", message).c_str(), stderr);
}

}  // namespace

void set_threshold(Level level) { the_log().screen->set_level(to_spdlog(level)); }

void copy_to(const std::filesystem::path& file) {
  the_log().path = file;
  if (the_log().holds == 0) the_log().set_second_sink(nullptr);
  the_log().file.reset();
  if (the_log().holds == 0) the_log().open_file();
}

HoldCopy::HoldCopy() {
  constexpr std::size_t kMostHeld = 10'000;
  Log& log = the_log();
  if (log.holds++ > 0) return;
  log.held = std::make_shared<spdlog::sinks::ringbuffer_sink_st>(kMostHeld);
  log.set_second_sink(log.held);
}

HoldCopy::~HoldCopy() {
  Log& log = the_log();
  if (--log.holds > 0) return;
  const auto messages = log.held->last_raw();
  // A guardian that had nothing to say must not touch the results at all.
  if (messages.empty() && !log.file) {
    log.set_second_sink(nullptr);
    return;
  }
  log.open_file();
  for (const auto& message : messages) log.copy(message);
}

void set_status_line(std::string line) { the_log().screen->set_status_line(std::move(line)); }

void write(Level level, std::string_view message) {
  the_log().logger.log(to_spdlog(level), spdlog::string_view_t(message.data(), message.size()));
}

void notice(std::string_view message) { write_bare(Level::info, message); }

void fatal(std::string_view message) {
  set_status_line("");
  write_bare(Level::error, message);
}

}  // namespace ibccsweep::log
