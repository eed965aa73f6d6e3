#include "support/process/helper.hpp"

#include "support/process/programs.hpp"
#include "support/signals.hpp"

namespace ibccsweep {
namespace {

Command in_role(std::string_view role, Command command, const Channel& channel) {
  const Strings prefix = internal_command(role);
  command.arguments.insert(command.arguments.begin(), prefix.begin(), prefix.end());
  command.input = channel.descriptor();
  return command;
}

}  // namespace

Helper::Helper(std::string_view role, Command command, Seconds patience)
    : Helper(role, std::move(command), patience, Channel::create()) {}

Helper::Helper(std::string_view role, Command command, Seconds patience,
               std::pair<Channel, Channel> ends)
    : channel_(std::move(ends.first)),
      process_(in_role(role, std::move(command), ends.second)),
      patience_(patience) {}

Helper::~Helper() {
  const Uninterruptible shield;
  channel_.close();
  (void)process_.wait(after(patience_));
}

}  // namespace ibccsweep
