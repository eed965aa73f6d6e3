#include "support/error.hpp"

#include <algorithm>
#include <cerrno>
#include <system_error>

#include "support/secrets.hpp"
#include "support/source_file.hpp"
#include "support/text.hpp"

namespace ibccsweep {

std::string Location::prefix(std::string_view message) const {
  if (!file) return std::string(message);
  std::string place = file->path().string();
  if (line > 0) place += fmt::format(":{}", line);
  if (column > 0) place += fmt::format(":{}", column);
  return fmt::format("{}: {}", place, message);
}

std::string Location::annotate(std::string_view message) const {
  std::string text = prefix(message);
  if (!file || line < 1 || std::cmp_greater(line, file->lines().size())) return text;

  const std::string_view source = file->lines()[line - 1];
  if (mentions_secret(source)) return text;

  constexpr std::size_t kWindow = 100;
  const std::size_t caret = std::min<std::size_t>(std::max(column, 1) - 1, source.size());
  const std::size_t from = caret < kWindow ? 0 : caret - (kWindow / 2);
  text += '\n' + printable(source.substr(from, kWindow));
  if (column > 0) {
    const std::size_t indent = display_width(printable(source.substr(from, caret - from)));
    text += '\n' + std::string(indent, ' ') + '^';
  }
  return text;
}

std::string errno_text(int number) { return std::generic_category().message(number); }

void throw_errno(std::string_view what) { throw Error("{}: {}", what, errno_text(errno)); }

}  // namespace ibccsweep
