#pragma once

#include <string>
#include <string_view>
#include <thread>
#include <vector>

#include "support/files.hpp"

namespace ibccsweep {

/// Pipes to the standard input of commands, by which their remote processes know that we are alive.
/// Each carries an opening text and then an empty line every second. It closes when we die, however
/// we do.
class HeartbeatPipes {
 public:
  /// Adds a pipe, and returns the end that the command reads. It must not be called after `beat`.
  Descriptor add(std::string opening);
  /// Writes what fits of the opening texts, and counts the commands that have yet to read theirs.
  /// ssh reads nothing before it has logged in, so these are the connections still being made.
  std::size_t unread();

  /// Starts the heartbeat in a thread of its own, because the main thread may block for long.
  void beat();
  void send(std::string_view line) const;
  /// Closes all pipes, which tells the remote processes to end.
  void cut();

 private:
  struct Line {
    Descriptor pipe;
    std::string unsent;
  };

  std::vector<Line> lines_;
  std::jthread thread_;
};

}  // namespace ibccsweep
