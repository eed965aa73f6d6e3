#include "support/terminal.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>

#include "support/environment.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/number.hpp"
#include "support/signals.hpp"
#include "support/text.hpp"

namespace ibccsweep {

bool is_terminal(Stream stream) { return ::isatty(static_cast<int>(stream)) == 1; }

bool wants_colour(Stream stream) { return can_redraw(stream) && !environment_value("NO_COLOR"); }

bool can_redraw(Stream stream) {
  return is_terminal(stream) && environment_value("TERM") != "dumb";
}

std::size_t terminal_width(Stream stream) {
  winsize size{};
  const bool known = ::ioctl(static_cast<int>(stream), TIOCGWINSZ, &size) == 0 && size.ws_col > 0;
  return known ? size.ws_col : 80;
}

std::optional<std::size_t> window_width() {
  const auto given = to_unsigned(environment_value("COLUMNS").value_or(""));
  if (given > 0U) return given;
  return is_terminal(Stream::out) ? std::optional(terminal_width(Stream::out)) : std::nullopt;
}

std::size_t paragraph_width() {
  return std::clamp<std::size_t>(window_width().value_or(100), 40, 100);
}

void print(std::string_view text) {
  while (!text.empty()) {
    const ssize_t count = ::write(STDOUT_FILENO, text.data(), text.size());
    if (count < 0 && errno == EPIPE) throw Interrupted(SIGPIPE);
    if (count < 0 && errno != EINTR) throw_errno("cannot write to standard output");
    if (count > 0) text.remove_prefix(count);
    throw_if_interrupted();
  }
}

bool confirm(std::string_view question) {
  write_all(STDERR_FILENO, fmt::format("{} [y/N] ", question), "the terminal");
  wait_readable(STDIN_FILENO, Deadline::max());
  std::array<char, 64> line{};
  const ssize_t count = ::read(STDIN_FILENO, line.data(), line.size() - 1);
  const std::string answer = lower(trim(line.data()));
  return count > 0 && (answer == "y" || answer == "yes");
}

}  // namespace ibccsweep
