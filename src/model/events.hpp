#pragma once

#include <queue>
#include <vector>

#include "model/network.hpp"

namespace ibccsweep::model {

struct Packet {
  Id hop = 0;
  std::uint8_t size = 0;
  bool at_source = true;
  bool marked = false;
  bool ends_message = false;
};

/// Holds packets whose next event comes a fixed time after they are added, so they fall due in
/// order. Unlike a heap, it costs the same at any size, and shows which packets come next.
class FixedDelayQueue {
 public:
  struct Entry {
    Time due = kNever;
    Packet packet;
    Id channel = kNone;  ///< the channel of its hop, copied here to save a look-up
  };

  [[nodiscard]] Time due() const { return due_; }
  [[nodiscard]] std::size_t size() const { return end_ - begin_; }
  [[nodiscard]] const Entry& operator[](std::size_t place) const {
    return ring_[(begin_ + place) & mask_];
  }

  void push(const Entry& entry) {
    if (size() == mask_) grow();
    if (size() == 0) due_ = entry.due;
    ring_[end_++ & mask_] = entry;
  }

  Entry pop() {
    const Entry entry = ring_[begin_++ & mask_];
    due_ = size() == 0 ? kNever : ring_[begin_ & mask_].due;
    return entry;
  }

 private:
  void grow() {
    std::vector<Entry> larger(2 * ring_.size());
    for (std::size_t i = begin_; i < end_; ++i) larger[i & (larger.size() - 1)] = ring_[i & mask_];
    ring_ = std::move(larger);
    mask_ = ring_.size() - 1;
  }

  Time due_ = kNever;
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
  std::size_t mask_ = 15;
  std::vector<Entry> ring_{mask_ + 1};
};

/// The few events that have no fixed delay.
struct TimedEvent {
  enum class Kind : std::uint8_t { sender_opens, notice, acknowledgement, next_message };

  Time due = kNever;
  Id subject = 0;  ///< a sender for the first two kinds, and a queue pair for the others
  Kind kind = Kind::sender_opens;

  /// The order is total, so that results do not depend on how a library's heap breaks ties.
  auto operator<=>(const TimedEvent&) const = default;
};

using TimedEvents = std::priority_queue<TimedEvent, std::vector<TimedEvent>, std::greater<>>;

}  // namespace ibccsweep::model
