#pragma once

#include <string>
#include <string_view>

#include "workload/parsers/output.hpp"

// What launchers and communication libraries write into a benchmark's output.
namespace ibccsweep {

/// Without colours and without a launcher's tags and timestamps. Every blank is a space, and every
/// line ends in LF.
std::string without_decoration(std::string_view text);

/// Without the log messages of NCCL, UCX and Open MPI. A row that one of them split is whole again.
std::string without_library_messages(std::string_view text, BenchmarkOutput& output);

/// Fails the output if the job died, and warns if its traffic may have gone round the fabric.
void look_for_trouble(const Lines& lines, BenchmarkOutput& output);

}  // namespace ibccsweep
