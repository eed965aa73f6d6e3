#pragma once

#include <map>
#include <string>

#include "support/files.hpp"
#include "support/process/process_tree.hpp"

namespace ibccsweep {

/// Keeps account of the jobs that we start, in a memory file that another process can inherit.
/// If we are killed, that process reads it and ends them.
class JobRegistry {
 public:
  JobRegistry();

  /// The environment variable that marks all of our jobs; its value tells them apart.
  [[nodiscard]] const std::string& variable() const { return variable_; }
  std::string next_job() { return std::to_string(++started_); }

  /// A `watched` session has a heartbeat pipe, and ends by itself once that is closed.
  void enter(pid_t session, bool watched = false);
  void remove(pid_t session);

  [[nodiscard]] int descriptor() const { return file_.get(); }
  /// Returns the jobs that the registry in `descriptor` lists, with all they started.
  static ProcessTree read(int descriptor);

 private:
  void save();

  std::string variable_;
  Descriptor file_;
  std::map<pid_t, bool> sessions_;  ///< and whether each is watched
  std::size_t started_ = 0;
};

}  // namespace ibccsweep
