#pragma once

#include <map>
#include <string>

#include "process/family.hpp"
#include "support/files.hpp"

namespace ibccsweep {

/// Keeps account of the jobs that we start, in a memory file that another process can inherit.
/// If we are killed, that process reads it and ends them.
class Ledger {
 public:
  Ledger();

  /// The environment variable that marks all of our jobs; its value tells them apart.
  [[nodiscard]] const std::string& variable() const { return variable_; }
  std::string next_job() { return std::to_string(++jobs_); }

  void enter(pid_t session, bool tethered = false);
  void strike(pid_t session);

  [[nodiscard]] int descriptor() const { return file_.get(); }
  /// All jobs that the ledger behind `descriptor` still lists, and whatever they left.
  static Family read(int descriptor);

 private:
  void save();

  std::string variable_;
  Descriptor file_;
  std::map<pid_t, bool> sessions_;  ///< and whether each is tethered
  std::size_t jobs_ = 0;
};

}  // namespace ibccsweep
