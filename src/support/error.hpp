#pragma once

#include <fmt/core.h>

#include <exception>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

namespace ibccsweep {

class SourceFile;

/// A place in a user's file. Lines and columns count from 1; 0 means unknown.
struct Location {
  std::shared_ptr<const SourceFile> file;
  int line = 0;
  int column = 0;

  /// `file:line:column: message`, or the bare message where there is no file.
  [[nodiscard]] std::string prefix(std::string_view message) const;
  /// The same, followed by the line itself and a caret.
  [[nodiscard]] std::string annotate(std::string_view message) const;
};

/// Something went wrong while working: exit status 1.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;

  template <typename First, typename... Rest>
  Error(fmt::format_string<First, Rest...> format, First&& first, Rest&&... rest)
      : std::runtime_error(
            fmt::format(format, std::forward<First>(first), std::forward<Rest>(rest)...)) {}
};

/// Bad usage or input, found before anything was touched: exit status 2.
class InputError : public Error {
 public:
  using Error::Error;

  InputError(const Location& where, std::string_view message)
      : Error(where.annotate(message)), located_(where.file != nullptr) {}

  [[nodiscard]] bool located() const { return located_; }

 private:
  bool located_ = false;
};

/// The fabric could not be put back as it was: exit status 3.
class RestoreError : public Error {
 public:
  using Error::Error;
};

/// We have been asked to stop. It is not an Error, so no handler of failures swallows it.
struct StopRequest : std::exception {};

/// A signal has asked us to stop. The exit status is 128 plus the signal's number.
struct Interrupted : StopRequest {
  explicit Interrupted(int number) : signal(number) {}
  int signal;
};

/// The moment given to `stop_at` has come.
struct TimeIsUp : StopRequest {};

/// Runs `read`, and adds the location `where` to any InputError that has none yet.
template <typename Read>
auto located(const Location& where, const Read& read) {
  try {
    return read();
  } catch (const InputError& error) {
    if (error.located()) throw;
    throw InputError(where, error.what());
  }
}

std::string errno_text(int number);

/// Throws `what: <errno's text>`.
[[noreturn]] void throw_errno(std::string_view what);

}  // namespace ibccsweep
