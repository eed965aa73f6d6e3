#include "workload/parsers/foreign_text.hpp"

#include <algorithm>
#include <array>

#include "workload/parsers/columns.hpp"
#include "workload/parsers/nccl_messages.hpp"

namespace ibccsweep {
namespace {

/// Warns if the line is a library's message that it could not use the fabric, or a part of it.
void warn_of_fallback(std::string_view line, BenchmarkOutput& output) {
  // The pattern below has one group for each of these libraries, in this order.
  static constexpr std::array kLibraries{"UCX", "NCCL", "Open MPI", "Intel MPI"};
  static const Pattern fallback(
      R"(((?:network )?(?:device|transport)s? '\S*' (?:is|are) not available))"
      R"(|(Using network Socket\b))"
      R"(|(Another transport will be used instead))"
      R"(|(libfabric provider: (?:tcp|sockets)\b))");
  const auto found = fallback.search(line);
  for (std::size_t i = 0; found && i < kLibraries.size(); ++i) {
    if (found->at(i + 1).empty()) continue;
    output.warn(fmt::format("{}: {}, so some traffic may not have used the fabric",
                            kLibraries.at(i), printable(found->front())));
  }
}

}  // namespace

std::string without_decoration(std::string_view text) {
  static const Pattern colour("\x1b\\[[0-9;]*m");
  // mpirun's --timestamp-output and --tag-output mark each write of a rank, even within a line.
  static const Pattern tag(R"((?:\[?[A-Z][a-z]{2} [A-Z][a-z]{2} +\d+ \d\d:\d\d:\d\d \d{4}\]?)?)"
                           R"((?:\[[^\[\]\n]*\d,\d+\](?:\[[^\[\]\n]*:\d+\])?)?<std(?:out|err)>:)");
  // srun --label and mpiexec -prepend-rank
  static const Pattern prefix(R"((?m)^(?:\x{feff}| *\d+: |\[\d+\] )+)");
  std::string plain = replace_all(replace_all(text, "\r\n", "\n"), "\r", "\n");
  plain = replace_all(plain, "\u00a0", " ");  // from a log that was pasted through a web page
  std::ranges::replace(plain, '\t', ' ');
  return prefix.replace(tag.replace(colour.replace(std::move(plain), ""), ""), "");
}

std::string without_library_messages(std::string_view text, BenchmarkOutput& output) {
  static const Pattern message(
      // [1741079720.646167] [n1:6875 :0]  ucp_context.c:586  UCX  WARN
      R"((?:\[\d+\.\d+\] +\[[\w.-]+:\d+ *:\w+\])"
      // [n1:06875]
      R"(|\[[\w.-]+:\d{5,}\]) .*(?:\n|$))");
  return message.replace(without_nccl_messages(text, output), "");
}

void look_for_trouble(const Lines& lines, BenchmarkOutput& output) {
  static const Pattern death(
      "MPI_ABORT was invoked|mpirun (?:noticed|detected|has exited)|prterun (?:noticed|detected)|"
      "BAD TERMINATION|^srun: error:|^srun: Job step aborted|"
      R"(\*\*\* (?:JOB|STEP) .* CANCELLED|Segmentation fault|Process received signal|)"
      R"(Fatal error in P?MPI|An error occurred in MPI|^Abort\(\d+\)|UCX +ERROR)");
  flag_lines(lines, death, output);
  for (const auto line : lines) warn_of_fallback(line, output);
}

}  // namespace ibccsweep
