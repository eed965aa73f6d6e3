#pragma once

#include <string_view>

#include "support/process/channel.hpp"
#include "support/process/child.hpp"

namespace ibccsweep {

/// This same binary, started in one of its internal roles, with a channel to it.
class Helper {
 public:
  /// `command` gives the arguments after the role, the environment and the directory. The
  /// destructor closes the channel, and then waits up to `patience` for the helper to end.
  Helper(std::string_view role, Command command, Seconds patience);
  Helper(const Helper&) = delete;
  Helper& operator=(const Helper&) = delete;
  ~Helper();

  [[nodiscard]] const Channel& channel() const { return channel_; }
  [[nodiscard]] const Child& process() const { return process_; }

 private:
  Helper(std::string_view role, Command command, Seconds patience,
         std::pair<Channel, Channel> ends);

  Channel channel_;
  Child process_;
  Seconds patience_;
};

}  // namespace ibccsweep
