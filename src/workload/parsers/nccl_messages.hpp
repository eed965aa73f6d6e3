#pragma once

#include <string>
#include <string_view>

#include "workload/parsers/output.hpp"

namespace ibccsweep {

/// Removes NCCL's log messages, and joins the halves of each row that one of them split. A message
/// starts with its host's name, and nothing separates that name from the cell before it. So the
/// name is looked up among the hosts that the log names elsewhere. If it has to be guessed,
/// `output` gets a warning. If it cannot be guessed, the message stays, and the reader finds its
/// row garbled.
std::string without_nccl_messages(std::string_view text, BenchmarkOutput& output);

}  // namespace ibccsweep
