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

/// Returns, in bytes, the least of the machine's memory, `ulimit -v`, `-d` and our cgroup limit.
std::uint64_t memory_limit();

/// The processors that we may run on.
unsigned available_cores();

}  // namespace ibccsweep
