#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>

#include "support/error.hpp"
#include "support/files.hpp"

namespace ibccsweep {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

/// The message of the InputError that `action` throws, or a text that says that it threw none.
template <typename Action>
std::string refusal(const Action& action) {
  try {
    (void)action();
  } catch (const InputError& error) {
    return error.what();
  }
  return "<accepted>";
}

inline Path project_file(const std::string& name) { return Path(PROJECT_DIRECTORY) / name; }

/// A temporary directory with files in it.
class Scratch : public TemporaryDirectory {
 public:
  Path write(const std::string& name, std::string_view text) const {  // NOLINT(*-use-nodiscard)
    write_file(path() / name, text);
    return path() / name;
  }
};

}  // namespace ibccsweep
