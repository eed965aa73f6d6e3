#include "cc/congestion_log.hpp"

#include "cc/mask.hpp"

namespace ibccsweep {
namespace {

constexpr unsigned kLogOfSwitch = 1;
constexpr unsigned kLogOfAdapter = 2;
constexpr std::size_t kEventCount = Mad::kLogData + 2;
constexpr std::size_t kPortMap = Mad::kLogData + 8;

}  // namespace

CongestionLog CongestionLog::decode(const Mad& mad) {
  return {mad.get(kEventCount, 2),
          mad.get(Mad::kLogData, 1) == kLogOfSwitch ? get_mask(mad, kPortMap) : PortMask()};
}

void CongestionLog::encode(Mad& mad, bool is_switch) const {
  mad.put(Mad::kLogData, 1, is_switch ? kLogOfSwitch : kLogOfAdapter);
  mad.put(kEventCount, 2, events);
  if (is_switch) put_mask(mad, kPortMap, ports);
}

std::optional<MarkCounts> MarkCounts::between(const std::optional<MarkCounts>& before,
                                              const std::optional<MarkCounts>& now) {
  if (!before || !now || now->marked_packets < before->marked_packets ||
      now->notices < before->notices) {
    return std::nullopt;
  }
  return MarkCounts{now->marked_packets - before->marked_packets, now->notices - before->notices};
}

}  // namespace ibccsweep
