// libFuzzer target; scripts/fuzz builds and runs it.

#include <cmath>
#include <cstdlib>

#include "parsers/output.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  for (const std::string& name : ibccsweep::format_names()) {
    const auto output = ibccsweep::find_format(name).parse({data, size});
    // Either metrics or a problem, and every metric a finite number that is not negative.
    if (output.metrics.empty() == output.problems.empty()) std::abort();
    for (const auto& [metric, value] : output.metrics) {
      if (!value.number || !std::isfinite(*value.number) || *value.number < 0) std::abort();
    }
  }
  return 0;
}
