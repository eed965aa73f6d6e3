#include "fabric/mad/mad_port.hpp"

#include "support/error.hpp"
#include "support/signals.hpp"

namespace ibccsweep {
namespace {

using namespace std::chrono_literals;

Command helper_command(const Attachment& attachment) {
  Command command{.arguments = {std::to_string(attachment.port)},
                  .environment = attachment.environment,
                  .directory = attachment.directory};
  if (!attachment.device.empty()) command.arguments.push_back(attachment.device);
  return command;
}

}  // namespace

MadPort::MadPort(const Attachment& attachment, ManagementKeys keys)
    : helper_("mad-helper", helper_command(attachment), 1s), keys_(std::move(keys)) {
  const Deadline deadline = after(30s);
  const auto refusal = helper_.channel().receive(deadline);
  if (refusal && !refusal->empty()) throw InputError(*refusal);
  const auto hello = helper_.channel().receive(deadline);
  if (!hello) throw Error("the process that opens the InfiniBand port did not answer");
  local_ = from_message<LocalPort>(*hello).at(0);
}

Request MadPort::get(Addressee to, Attribute attribute, unsigned modifier) const {
  return {to.lid, Mad::request(Method::get, attribute, modifier,
                               keys_.key_for(attribute.mad_class, to.guid))};
}

Request MadPort::set(Addressee to, Attribute attribute, unsigned modifier) const {
  return {to.lid, Mad::request(Method::set, attribute, modifier,
                               keys_.key_for(attribute.mad_class, to.guid))};
}

Request MadPort::get(const DirectedPath& path, Guid guid, Attribute attribute,
                     unsigned modifier) const {
  Request request = get({guid, kPermissiveLid}, attribute, modifier);
  request.mad.direct(path);
  return request;
}

std::vector<Reply> MadPort::exchange(std::span<const Request> requests,
                                     RetryPolicy patience) const {
  if (requests.empty()) return {};
  throw_if_interrupted();
  // Leaving half-way would put the channel out of step for the restore that follows.
  const Uninterruptible shield;
  const Seconds longest =
      30s + Seconds(1ms) * patience.milliseconds * patience.tries * requests.size();
  const Channel& channel = helper_.channel();
  if (channel.send(as_message<RetryPolicy>({&patience, 1})) && channel.send(as_message(requests))) {
    if (const auto replies = channel.receive(after(longest))) return from_message<Reply>(*replies);
  }
  throw Error("lost the process that sends MADs through {}", local_.name());
}

Reply MadPort::ask(const Request& request, RetryPolicy patience) const {
  return exchange({&request, 1}, patience).at(0);
}

}  // namespace ibccsweep
