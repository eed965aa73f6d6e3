#pragma once

#include <algorithm>
#include <queue>
#include <vector>

#include "model/units.hpp"

namespace ibccsweep::model {

/// Holds packets whose next event comes a fixed time after they are added, so they fall due in
/// order. Unlike a heap, it costs the same at any size, and shows which packets come next.
class FixedDelayQueue {
 public:
  struct Entry {
    Time due = kNever;
    Id packet = 0;
    Id channel = 0;  ///< that of the packet, copied here to save a look-up
  };

  [[nodiscard]] Time due() const { return due_; }
  [[nodiscard]] std::size_t size() const { return end_ - begin_; }
  [[nodiscard]] const Entry& operator[](std::size_t place) const {
    return ring_[(begin_ + place) & mask_];
  }

  void push(Time due, Id packet, Id channel) {
    if (size() == mask_) grow();
    due_ = std::min(due_, due);
    ring_[end_++ & mask_] = {due, packet, channel};
  }

  /// The entries that are not in use are never due, so an empty queue needs no test of its own.
  const Entry& pop() {
    Entry& entry = ring_[begin_++ & mask_];
    entry.due = kNever;
    due_ = ring_[begin_ & mask_].due;
    return entry;
  }

 private:
  [[gnu::noinline]] void grow() {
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

/// Several FixedDelayQueues, of which one is usually much busier than the others.
class FixedDelayQueues {
 public:
  explicit FixedDelayQueues(std::size_t count) : queues_(std::max<std::size_t>(count, 1)) {}
  FixedDelayQueues(const FixedDelayQueues&) = delete;
  FixedDelayQueues& operator=(const FixedDelayQueues&) = delete;
  ~FixedDelayQueues() = default;

  [[nodiscard]] const FixedDelayQueue& soonest() const { return *soonest_; }
  [[nodiscard]] const std::vector<FixedDelayQueue>& all() const { return queues_; }

  void push(std::size_t number, Time due, Id packet, Id channel) {
    FixedDelayQueue& queue = queues_[number];
    queue.push(due, packet, channel);
    if (&queue == soonest_) return;
    others_due_ = std::min(others_due_, due);
    if (others_due_ < soonest_->due()) find_soonest();
  }

  FixedDelayQueue::Entry pop() {
    const FixedDelayQueue::Entry entry = soonest_->pop();
    if (others_due_ < soonest_->due()) find_soonest();
    return entry;
  }

 private:
  void find_soonest() {
    Time least = kNever;
    others_due_ = kNever;
    for (FixedDelayQueue& queue : queues_) {
      others_due_ = std::min(others_due_, std::max(least, queue.due()));
      soonest_ = queue.due() < least ? &queue : soonest_;
      least = std::min(least, queue.due());
    }
  }

  std::vector<FixedDelayQueue> queues_;
  FixedDelayQueue* soonest_ = queues_.data();
  Time others_due_ = kNever;  ///< when the first of the other queues is due
};

/// The few events that have no fixed delay.
struct TimedEvent {
  enum class Kind : std::uint8_t { sender_opens, message, request };

  Time due = kNever;
  Id subject = 0;  ///< a sender for the first kind, and a queue pair for the others
  Kind kind = Kind::sender_opens;

  /// The order is total, so that results do not depend on how a library's heap breaks ties.
  auto operator<=>(const TimedEvent&) const = default;
};

using TimedEvents = std::priority_queue<TimedEvent, std::vector<TimedEvent>, std::greater<>>;

}  // namespace ibccsweep::model
