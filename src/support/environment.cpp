#include "support/environment.hpp"

#include <pwd.h>
#include <sched.h>
#include <sys/resource.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <thread>

#include "support/files.hpp"
#include "support/number.hpp"
#include "support/text.hpp"

namespace ibccsweep {

std::optional<std::string> environment_value(const char* name) {
  const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): we never call setenv
  if (value == nullptr || *value == '\0') return std::nullopt;
  return value;
}

std::string host_name() {
  utsname system{};
  ::uname(&system);
  return &system.nodename[0];
}

std::string user_name() {
  passwd entry{};
  passwd* found = nullptr;
  std::array<char, 4096> buffer{};
  ::getpwuid_r(::geteuid(), &entry, buffer.data(), buffer.size(), &found);
  return found != nullptr ? found->pw_name : std::to_string(::geteuid());
}

std::uint64_t memory_limit() {
  std::uint64_t least =
      static_cast<std::uint64_t>(::sysconf(_SC_PHYS_PAGES)) * ::sysconf(_SC_PAGESIZE);
  for (const auto resource : {RLIMIT_AS, RLIMIT_DATA}) {
    if (rlimit limit{}; ::getrlimit(resource, &limit) == 0) {
      least = std::min<std::uint64_t>(least, limit.rlim_cur);
    }
  }
  // The limit of a parent cgroup applies to us too, as a Slurm job's limit does to its steps.
  const std::string groups = try_read_file("/proc/self/cgroup").value_or("");
  for (Path group = trim(split(groups, ':').back()); group.has_root_directory();
       group = group.has_relative_path() ? group.parent_path() : Path()) {
    const std::string limit =
        try_read_file("/sys/fs/cgroup" / group.relative_path() / "memory.max").value_or("");
    least = std::min(least, to_unsigned(trim(limit)).value_or(least));
  }
  return least;
}

unsigned available_cores() {
  cpu_set_t allowed;
  if (::sched_getaffinity(0, sizeof allowed, &allowed) == 0) return CPU_COUNT(&allowed);
  return std::max(std::thread::hardware_concurrency(), 1U);
}

}  // namespace ibccsweep
