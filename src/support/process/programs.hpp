#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "support/files.hpp"
#include "support/text.hpp"

namespace ibccsweep {

Path own_program();

/// The arguments that start this same binary as one of its helper processes.
Strings internal_command(std::string_view role);

/// `search_path` (as in `$PATH`) and then the sbin directories, where InfiniBand's tools live.
std::string with_system_directories(const std::optional<std::string>& search_path);

/// A name with a slash is taken as it is. The result is absolute.
std::optional<Path> find_program(const std::string& name, std::string_view search_path);
/// Searches our own `$PATH` and the sbin directories.
std::optional<Path> find_program(const std::string& name);

/// The directory of programs that were unpacked for ibccsweep alone.
Path private_programs();

/// As find_program, and then among the private programs.
std::optional<Path> find_tool(const std::string& name);
/// Works like find_tool, but throws an InputError that names `package` if the tool is missing.
Path require_tool(const std::string& name, std::string_view package);

}  // namespace ibccsweep
