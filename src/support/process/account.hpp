#pragma once

#include <string>

#include "support/process/child.hpp"

namespace ibccsweep {

/// A user of this machine, as whom commands can run.
class Account {
 public:
  /// Throws InputError if there is no such user, or we cannot become it.
  explicit Account(const std::string& name);

  /// Whether `name` is empty or our own, so that there is nothing to change.
  static bool is_own(const std::string& name);

  /// Returns `command`, changed to run with this user's identity, groups and home.
  [[nodiscard]] Command adopt(Command command) const;
  /// Lets the user's group add files to a directory of ours, but not replace those that we made.
  /// Does nothing where the file system forbids it.
  void share(const Path& directory) const;

 private:
  std::string name_;
  uid_t user_ = 0;
  gid_t group_ = 0;
  std::string home_;
};

}  // namespace ibccsweep
