#include "support/terminal.hpp"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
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

RevisableOutput::RevisableOutput() {
  struct stat out{};
  struct stat err{};
  if (::fstat(STDOUT_FILENO, &out) != 0 || ::fstat(STDERR_FILENO, &err) != 0) return;
  const bool is_shared = out.st_dev == err.st_dev && out.st_ino == err.st_ino;
  if (S_ISREG(out.st_mode) && !is_shared && (::fcntl(STDOUT_FILENO, F_GETFL) & O_APPEND) == 0 &&
      ::lseek(STDOUT_FILENO, 0, SEEK_CUR) == out.st_size) {
    start_ = out.st_size;
  }
}

void RevisableOutput::print(std::string text) {
  // If someone else has written to the file meanwhile, theirs stays.
  if (start_ && ::lseek(STDOUT_FILENO, 0, SEEK_END) != *start_ + static_cast<off_t>(length_)) {
    start_.reset();
  }
  if (!start_) {
    ibccsweep::print(text);
    return;
  }
  // One write covers all of the old text, so that a kill leaves no mix of the two.
  const off_t end = *start_ + std::ssize(text);
  const std::size_t length = text.size();
  text.resize(std::max(length, length_), '\n');
  ::lseek(STDOUT_FILENO, *start_, SEEK_SET);
  write_all(STDOUT_FILENO, text, "standard output");
  if (::ftruncate(STDOUT_FILENO, end) != 0) throw_errno("cannot write to standard output");
  ::lseek(STDOUT_FILENO, end, SEEK_SET);
  length_ = length;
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
