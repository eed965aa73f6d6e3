#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

namespace ibccsweep {

/// Changes to the environment that a child inherits; no value removes the variable.
using EnvironmentChanges = std::map<std::string, std::optional<std::string>>;

/// Nothing if the variable is unset or empty.
std::optional<std::string> environment_value(const char* name);

std::string host_name();
std::string user_name();

/// In bytes: the least of the machine's memory, our `ulimit -v` and `-d`, and our cgroup's limit.
std::uint64_t memory_limit();

/// The processors that we may run on.
unsigned available_cores();

}  // namespace ibccsweep
