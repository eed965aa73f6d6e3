#pragma once

#include <string>
#include <string_view>

#include "workload/parsers/output.hpp"

// What launchers and communication libraries write into a benchmark's output.
namespace ibccsweep {

/// Removes colours, and a launcher's tags and timestamps. Blanks become spaces, and line ends LF.
std::string without_decoration(std::string_view text);

/// Removes the log messages of NCCL, UCX and Open MPI, and joins any row that one of them split.
std::string without_library_messages(std::string_view text, BenchmarkOutput& output);

/// Fails the output if the job died, and warns if its traffic may have gone round the fabric.
void look_for_trouble(const Lines& lines, BenchmarkOutput& output);

}  // namespace ibccsweep
