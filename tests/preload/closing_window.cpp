// A library to preload into ibccsweep. Once a trial has been recorded, it moves the clock on by a
// day, so that any window closes at exactly that boundary between two trials.

#include <dlfcn.h>
#include <unistd.h>

#include <atomic>
#include <ctime>
#include <string_view>

namespace {

std::atomic<bool>& has_recorded_trial() {
  static std::atomic<bool> flag;
  return flag;
}

template <typename Function>
Function* next_called(const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));  // NOLINT(*-reinterpret-cast)
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's are reserved.
extern "C" ssize_t write(int file, const void* bytes, size_t size) {
  const std::string_view text(static_cast<const char*>(bytes), size);
  if (text.starts_with("{\"") && text.find("\"trial\":") != std::string_view::npos) {
    has_recorded_trial() = true;
  }
  return next_called<decltype(write)>("write")(file, bytes, size);
}

extern "C" int clock_gettime(clockid_t clock, timespec* time) noexcept {
  static auto* const real = next_called<int(clockid_t, timespec*)>("clock_gettime");
  const int result = real(clock, time);
  if (clock == CLOCK_MONOTONIC && has_recorded_trial()) time->tv_sec += 86400;
  return result;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
