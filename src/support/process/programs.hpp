#pragma once

#include <cstdint>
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

/// The software that ibccsweep runs or loads, but does not ship in its own packages.
enum class Software : std::uint8_t { opensm, ibsim, umad2sim };

/// A clause for an error: how to get `software` on the distribution that `os_release` describes.
std::string how_to_install(Software software, std::string_view os_release);
/// The same for this machine, by its /etc/os-release.
std::string how_to_install(Software software);

}  // namespace ibccsweep
