#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace ibccsweep {

enum class Stream : std::uint8_t { in, out, err };

bool is_terminal(Stream stream);

/// Colour is used on a terminal, unless `NO_COLOR` is set or `TERM` is `dumb`.
bool wants_colour(Stream stream);

/// Whether a line can be redrawn in place.
bool can_redraw(Stream stream);

/// Returns the width in columns, or 80 if it is unknown.
std::size_t terminal_width(Stream stream);

/// The width that a result should fit: `$COLUMNS`, or the terminal's. Nothing for a pipe or a file.
std::optional<std::size_t> window_width();

/// The width at which paragraphs are broken: the window's, within 40 to 100.
std::size_t paragraph_width();

/// Writes a result to standard output. A reader that has gone away counts as SIGPIPE.
void print(std::string_view text);

/// Standard output, for a result that is printed again as it grows.
class RevisableOutput {
 public:
  RevisableOutput();

  /// Whether the output is a file that only this result is written to.
  [[nodiscard]] bool can_revise() const { return start_.has_value(); }
  /// Prints `text`, in place of what was printed before if that can be revised.
  void print(std::string text);

 private:
  std::optional<std::int64_t> start_;  ///< where in the file the result begins
  std::size_t length_ = 0;
};

/// Asks on standard error and reads one line. Anything but `y` or `yes` is no.
bool confirm(std::string_view question);

}  // namespace ibccsweep
