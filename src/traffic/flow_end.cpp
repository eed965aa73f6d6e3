#include "traffic/transport.hpp"

namespace ibccsweep {
namespace {

/// The pattern has no zero bytes, so that a buffer which nothing has reached fails the check.
std::byte byte_at(std::size_t flow, std::size_t offset) {
  const std::uint64_t mixed = (offset + (flow << 32) + 1) * 0x9e3779b97f4a7c15;
  return static_cast<std::byte>(mixed >> 56 | 1);
}

}  // namespace

void FlowEnd::join_partition(const PartitionTable& own, const PartitionTable& peers) {
  const PartitionTable& sender = sends ? own : peers;
  const PartitionTable& receiver = sends ? peers : own;
  const auto shared = choose_partition(sender, receiver);
  if (!shared) {
    throw Error(
        "{}: the two ports share no partition of which either is a full member. The sender's "
        "P_Keys "
        "are {}, and the receiver's are {}. Make the test hosts full members of one partition in "
        "the subnet manager's partitions.conf",
        label, sender.text(), receiver.text());
  }
  partition_index = sends ? shared->sender_index : shared->receiver_index;
}

void FlowEnd::fill(std::span<std::byte> message) const {
  for (std::size_t i = 0; i < message.size(); ++i) message[i] = byte_at(number, i);
}

void FlowEnd::verify(std::span<const std::byte> message) const {
  for (std::size_t i = 0; i < message.size(); ++i) {
    if (message[i] == byte_at(number, i)) continue;
    throw Error("{}: the data check failed, because byte {} of {} is not what was sent", label, i,
                message.size());
  }
}

}  // namespace ibccsweep
