#include "fabric/mad_port.hpp"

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
    : helper_("mad-helper", helper_command(attachment), 1s), keys_(keys) {
  const Deadline deadline = after(30s);
  const auto refusal = helper_.channel().receive(deadline);
  if (refusal && !refusal->empty()) throw InputError(*refusal);
  const auto hello = helper_.channel().receive(deadline);
  if (!hello) throw Error("the process that opens the InfiniBand port did not answer");
  local_ = from_message<LocalPort>(*hello).at(0);
}

Mad MadPort::keyed(Method method, Attribute attribute, unsigned modifier) const {
  const MadClass kind = attribute.mad_class;
  const std::uint64_t other = kind == MadClass::congestion ? keys_.cc_key : 0;
  return Mad::request(method, attribute, modifier,
                      kind == MadClass::subnet_by_lid ? keys_.m_key : other);
}

Request MadPort::get(Lid lid, Attribute attribute, unsigned modifier) const {
  return {lid, keyed(Method::get, attribute, modifier)};
}

Request MadPort::get(const DirectedPath& path, Attribute attribute, unsigned modifier) const {
  Request request = get(kPermissiveLid, attribute, modifier);
  request.mad.direct(path);
  return request;
}

Request MadPort::set(Lid lid, Attribute attribute, unsigned modifier) const {
  return {lid, keyed(Method::set, attribute, modifier)};
}

std::vector<Reply> MadPort::exchange(std::span<const Request> requests, Patience patience) const {
  if (requests.empty()) return {};
  throw_if_interrupted();
  // Leaving half-way would put the channel out of step for the restore that follows.
  const Uninterruptible shield;
  const Seconds longest =
      30s + Seconds(1ms) * patience.milliseconds * patience.tries * requests.size();
  const Channel& channel = helper_.channel();
  if (channel.send(as_message<Patience>({&patience, 1})) && channel.send(as_message(requests))) {
    if (const auto replies = channel.receive(after(longest))) return from_message<Reply>(*replies);
  }
  throw Error("lost the process that sends MADs through {}", local_.name());
}

Reply MadPort::ask(const Request& request, Patience patience) const {
  return exchange({&request, 1}, patience).at(0);
}

}  // namespace ibccsweep
