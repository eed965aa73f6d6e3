// A library to preload into ibccsweep. Each time a trial is recorded, it moves the clock on by
// $SECONDS_PER_TRIAL, so that a window closes at a known boundary between two trials.

#include <dlfcn.h>
#include <unistd.h>

#include <atomic>
#include <cstdlib>
#include <ctime>
#include <string_view>

namespace {

std::atomic<std::time_t>& skipped_seconds() {
  static std::atomic<std::time_t> seconds;
  return seconds;
}

template <typename Function>
Function* next_called(const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));  // NOLINT(*-reinterpret-cast)
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's are reserved.
extern "C" ssize_t write(int file, const void* bytes, size_t size) {
  const std::string_view text(static_cast<const char*>(bytes), size);
  const char* step = secure_getenv("SECONDS_PER_TRIAL");
  if (step != nullptr && text.starts_with("{\"") &&
      text.find("\"trial\":") != std::string_view::npos) {
    skipped_seconds() += std::strtol(step, nullptr, 10);
  }
  return next_called<decltype(write)>("write")(file, bytes, size);
}

extern "C" int clock_gettime(clockid_t clock, timespec* time) noexcept {
  static auto* const real = next_called<int(clockid_t, timespec*)>("clock_gettime");
  const int result = real(clock, time);
  if (clock == CLOCK_MONOTONIC) time->tv_sec += skipped_seconds();
  return result;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
