#include "model/engine.hpp"

namespace ibccsweep::model {
namespace {

/// Finds the channels that can still send. A channel can if it has credits, or will get some back
/// from a packet that is moving or that waits for a channel which can send.
class LiveChannels {
 public:
  explicit LiveChannels(std::size_t channels) : live_(channels), frees_(channels) {}

  void set_live(Id channel) {
    if (channel == kNone || live_[channel]) return;
    live_[channel] = true;
    news_.push_back(channel);
  }
  void add_wait(Id holder, Id wanted) {
    if (holder != kNone) frees_[wanted].push_back(holder);
  }

  std::vector<Id> dead() && {
    while (!news_.empty()) {
      const Id channel = news_.back();
      news_.pop_back();
      for (const Id holder : frees_[channel]) set_live(holder);
    }
    std::vector<Id> channels;
    for (Id channel = 0; channel < live_.size(); ++channel) {
      if (!live_[channel]) channels.push_back(channel);
    }
    return channels;
  }

 private:
  std::vector<bool> live_;
  std::vector<std::vector<Id>> frees_;
  std::vector<Id> news_;
};

}  // namespace

Engine::PacketAudit Engine::audit() const {
  PacketAudit audit{.held = std::vector<std::int32_t>(net_.outputs.size())};
  LiveChannels live_channels(net_.outputs.size());
  const auto hold = [&](Id channel, Packet packet) {
    if (channel != kNone) audit.held[channel] += static_cast<int>(net_.sizes[packet.size].credits);
  };
  const auto count_moving = [&](const FixedDelayQueue& events) {
    audit.packets += events.size();
    for (std::size_t place = 0; place < events.size(); ++place) {
      const Packet packet = events[place].packet;
      for (const Id hop : {packet.hop - 1, packet.hop}) {
        hold(net_.hops[hop].channel, packet);
        live_channels.set_live(net_.hops[hop].channel);
      }
    }
  };
  count_moving(cables_);
  std::ranges::for_each(departures_, count_moving);

  for (Id id = 0; id < net_.outputs.size(); ++id) {
    const Channel& channel = net_.outputs[id].channel;
    const Id first =
        channel.queues.empty() ? kNone : net_.queues[channel.queues.first].packets.first;
    if (first == kNone ||
        std::cmp_greater_equal(channel.credits, net_.sizes[cells_[first].packet.size].credits)) {
      live_channels.set_live(id);
    }
    for (Id queue = channel.queues.first; queue != kNone; queue = net_.queues[queue].next) {
      for (Id cell = net_.queues[queue].packets.first; cell != kNone; cell = cells_[cell].next) {
        const Packet packet = cells_[cell].packet;
        ++audit.packets;
        hold(net_.hops[packet.hop - 1].channel, packet);
        live_channels.add_wait(net_.hops[packet.hop - 1].channel, id);
      }
    }
  }
  audit.deadlocked = std::move(live_channels).dead();
  return audit;
}

}  // namespace ibccsweep::model
