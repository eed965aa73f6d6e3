#include "support/process/programs.hpp"

#include <unistd.h>

#include "support/environment.hpp"
#include "support/error.hpp"

namespace ibccsweep {
namespace {

std::optional<Path> if_executable(const Path& path) {
  std::error_code ignored;
  if (::access(path.c_str(), X_OK) != 0 || !is_regular_file(path, ignored)) return std::nullopt;
  return absolute(path);
}

}  // namespace

Path own_program() {
  static const Path program = std::filesystem::read_symlink("/proc/self/exe");
  return program;
}

Strings internal_command(std::string_view role) {
  return {own_program().string(), "internal", std::string(role)};
}

std::string with_system_directories(const std::optional<std::string>& search_path) {
  std::string path = search_path.value_or("/usr/local/bin:/usr/bin:/bin");
  for (const std::string_view directory : {"/usr/local/sbin", "/usr/sbin", "/sbin"}) {
    if (!contains(split(path, ':'), directory)) path.append(":").append(directory);
  }
  return path;
}

std::optional<Path> find_program(const std::string& name, std::string_view search_path) {
  if (contains(name, '/')) return if_executable(name);
  for (const auto directory : words(search_path, ":")) {
    if (auto found = if_executable(Path(directory) / name)) return found;
  }
  return std::nullopt;
}

std::optional<Path> find_program(const std::string& name) {
  return find_program(name, with_system_directories(environment_value("PATH")));
}

Path private_programs() {
  return own_program().parent_path().parent_path() / "libexec" / "ibccsweep";
}

std::optional<Path> find_tool(const std::string& name) {
  if (auto found = find_program(name)) return found;
  return find_program(name, private_programs().native());
}

Path require_tool(const std::string& name, std::string_view package) {
  if (auto found = find_tool(name)) return *found;
  throw InputError("cannot find {}; it comes with the package {}", name, package);
}

}  // namespace ibccsweep
