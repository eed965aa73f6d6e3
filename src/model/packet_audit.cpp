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
  PacketAudit audit{.held = std::vector<std::uint32_t>(net_.outputs.size())};
  LiveChannels live_channels(net_.outputs.size());
  const auto hold = [&](Id channel, const Packet& packet) {
    if (channel != kNone) audit.held[channel] += packet.credits;
  };
  const auto count_moving = [&](const FixedDelayQueue& events) {
    audit.packets += events.size();
    for (std::size_t place = 0; place < events.size(); ++place) {
      const Packet& packet = packets_[events[place].packet];
      for (const Id channel : {packet.previous, packet.channel}) {
        hold(channel, packet);
        live_channels.set_live(channel);
      }
    }
  };
  count_moving(cables_);
  std::ranges::for_each(departures_.all(), count_moving);

  for (Id id = 0; id < net_.outputs.size(); ++id) {
    const Channel& channel = net_.outputs[id].channel;
    const Id first = channel.packets.first;
    if (first == kNone || channel.credits >= packets_[first].credits) {
      live_channels.set_live(id);
    }
    for (Id waiting = first; waiting != kNone; waiting = packets_[waiting].next) {
      const Packet& packet = packets_[waiting];
      ++audit.packets;
      hold(packet.previous, packet);
      live_channels.add_wait(packet.previous, id);
    }
  }
  audit.deadlocked = std::move(live_channels).dead();
  return audit;
}

}  // namespace ibccsweep::model
