#include "support/process/diff.hpp"

#include <unistd.h>

#include "support/process/child.hpp"
#include "support/process/programs.hpp"

namespace ibccsweep {
namespace {

/// The file is in memory, so that a rollback works on a full disk too.
Descriptor file_of_lines(std::string_view text) {
  std::string lines;
  for (const std::string_view line : words(text, "\r\n")) {
    Strings parts;
    for (const std::string_view part : split(trim(line), '\t')) parts.push_back(printable(part));
    if (!trim(line).empty()) lines += join(parts, "\t") + '\n';
  }
  Descriptor file = memory_file();
  write_all(file.get(), lines, "a file in memory");
  return file;
}

}  // namespace

std::string changed_lines(std::string_view before, std::string_view after) {
  const std::array files{file_of_lines(before), file_of_lines(after), memory_file()};
  const auto path = [&](std::size_t i) {
    return fmt::format("/proc/{}/fd/{}", ::getpid(), files.at(i).get());
  };
  const Child diff(
      {.arguments = {require_tool("diff", "diffutils"), "--text", "--old-line-format=-%L",
                     "--new-line-format=+%L", "--unchanged-line-format=", path(0), path(1)},
       .output = files[2].get()});
  const ExitStatus status = diff.wait(Deadline::max()).value();
  std::string lines = read_file(path(2));
  // diff exits with 1 if it has found differences.
  if (!status.ok() && (status.code != 1 || lines.empty())) throw Error("diff {}", status.text());
  return lines;
}

}  // namespace ibccsweep
