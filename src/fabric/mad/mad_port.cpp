#include "fabric/mad/mad_port.hpp"

#include "support/error.hpp"
#include "support/log.hpp"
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
  if (!hello) throw Error("the helper process that opens the InfiniBand port did not answer");
  local_ = from_message<LocalPort>(*hello).at(0);
}

Request MadPort::get(Addressee to, Attribute attribute, unsigned modifier) const {
  return {.lid = to.lid,
          .mad = Mad::request(Method::get, attribute, modifier,
                              keys_.key_for(attribute.mad_class, to.guid)),
          .addressee = to.guid};
}

Request MadPort::set(Addressee to, Attribute attribute, unsigned modifier) const {
  return {.lid = to.lid,
          .mad = Mad::request(Method::set, attribute, modifier,
                              keys_.key_for(attribute.mad_class, to.guid)),
          .addressee = to.guid};
}

Request MadPort::get(const DirectedPath& path, Guid guid, Attribute attribute,
                     unsigned modifier) const {
  Request request = get({guid, kPermissiveLid}, attribute, modifier);
  request.mad.direct(path);
  return request;
}

bool MadPort::follow_key_files() const {
  try {
    return keys_.read_files();
  } catch (const InputError& error) {  // OpenSM may be writing them just now.
    log::debug("keeping the old keys, because OpenSM's key files are unreadable: {}", error.what());
    return false;
  }
}

std::vector<Reply> MadPort::send_with_latest_keys(std::vector<Request> requests,
                                                  RetryPolicy patience) const {
  for (Request& request : requests) {
    if (request.addressee == Guid{}) continue;
    const std::uint64_t key = keys_.key_for(request.mad.mad_class(), request.addressee);
    if (key != 0) request.mad.set_key(key);
  }
  return send(requests, patience);
}

std::vector<Reply> MadPort::exchange(std::span<const Request> requests,
                                     RetryPolicy patience) const {
  if (!keys_.files.has_m_keys && !keys_.files.has_cc_keys) return send(requests, patience);
  follow_key_files();
  auto replies = send_with_latest_keys({requests.begin(), requests.end()}, patience);
  // OpenSM writes its files only after it has given the ports their new keys.
  if (std::ranges::all_of(replies, &Reply::answered) || !follow_key_files()) return replies;
  std::vector<Request> unanswered;
  for (std::size_t i = 0; i < replies.size(); ++i) {
    if (!replies[i].answered) unanswered.push_back(requests[i]);
  }
  const auto later = send_with_latest_keys(std::move(unanswered), patience);
  for (auto next = later.begin(); Reply & reply : replies) {
    if (!reply.answered) reply = *next++;
  }
  return replies;
}

std::vector<Reply> MadPort::send(std::span<const Request> requests, RetryPolicy patience) const {
  if (requests.empty()) return {};
  requests_sent_ += requests.size();
  throw_if_interrupted();
  // An interrupt must wait for the replies, or the restore that follows would read them as its own.
  const Uninterruptible shield;
  const Seconds longest =
      30s + Seconds(1ms) * patience.milliseconds * patience.tries * requests.size();
  const Channel& channel = helper_.channel();
  if (channel.send(as_message<RetryPolicy>({&patience, 1})) && channel.send(as_message(requests))) {
    if (const auto replies = channel.receive(after(longest))) return from_message<Reply>(*replies);
  }
  throw Error("the helper process that sends MADs through {} has died or hangs", local_.name());
}

Reply MadPort::ask(const Request& request, RetryPolicy patience) const {
  return exchange({&request, 1}, patience).at(0);
}

}  // namespace ibccsweep
