#include "model/engine.hpp"

// NOLINTBEGIN(misc-no-recursion): a source that starts a packet queues its next, and no deeper
namespace ibccsweep::model {

Engine::Engine(Network network, Time probe_gap, std::uint64_t seed)
    : net_(std::move(network)),
      probe_gap_(probe_gap),
      random_state_(seed),
      senders_(net_.paces.size()) {
  alarms_.push({});  // never due, so that there is always a top
  // Senders that started in perfect step would stay so, as no real ones do.
  const Time slowest = net_.paces.empty() ? 1 : std::ranges::max(net_.paces);
  for (Gate& gate : net_.gates) gate.opens = 1 + static_cast<Time>(random() % slowest);
  for (Id lane = 0; lane < net_.lanes.size(); ++lane) make_ready(lane);
}

void Engine::run_until(Time end, const std::function<void()>& poll) {
  for (std::uint32_t events = 0; step(end); ++events) {
    if (events % 0x40000 == 0) poll();
  }
  now_ = end;
  for (Gate& gate : net_.gates) gate.decay(now_);
  for (auto& [channel, link] : net_.outlets) {
    if (link.stalled_since != kNever) {
      link.stalled += now_ - std::exchange(link.stalled_since, now_);
    }
  }
}

// A large fabric does not fit in the cache, but a conveyor tells what will be touched next. Each
// stage below reads what the one before has fetched. GCC drops a call that does nothing but
// prefetch, unless it is inlined first.

constexpr std::size_t kFitsInCache = 1024;

[[gnu::always_inline]] inline void Engine::fetch_outlet(Id channel) const {
  if (channel == kNone) return;
  __builtin_prefetch(&net_.outlets[channel]);
  if (net_.last_lane > 0) __builtin_prefetch(&net_.outlets[net_.link_of(channel)]);
}

/// `channel_at(n)` is the channel that the n-th event from now may let send.
template <typename ChannelAt>
[[gnu::always_inline]] inline void Engine::look_ahead_of_service(
    const ChannelAt& channel_at) const {
  const auto first_queue = [&](std::size_t place) {
    const Id channel = channel_at(place);
    return channel != kNone ? net_.outlets[channel].channel.queues.first : kNone;
  };
  if (const Id queue = first_queue(12); queue != kNone) {
    __builtin_prefetch(&net_.queues[queue]);
    if (queue < net_.gates.size()) __builtin_prefetch(&net_.gates[queue]);
  }
  if (const Id queue = first_queue(6); queue != kNone) {
    __builtin_prefetch(&cells_[net_.queues[queue].packets.first]);
    const Id lane = queue < net_.gates.size() ? net_.gates[queue].lanes.first : kNone;
    if (lane != kNone) __builtin_prefetch(&net_.lanes[lane]);
  }
}

[[gnu::always_inline]] inline void Engine::look_ahead_of_departures(
    const Conveyor& conveyor) const {
  __builtin_prefetch(&conveyor[48]);
  fetch_outlet(conveyor[20].channel);
  look_ahead_of_service([&](std::size_t place) { return conveyor[place].channel; });
}

[[gnu::always_inline]] inline void Engine::look_ahead_of_arrivals() const {
  __builtin_prefetch(&cables_[48]);
  __builtin_prefetch(&net_.hops[cables_[28].packet.hop - 1]);
  __builtin_prefetch(&net_.hops[cables_[28].packet.hop + 1]);

  const Conveyor::Entry& soon = cables_[20];
  fetch_outlet(net_.hops[soon.packet.hop - 1].channel);
  if (const Hop next = net_.hops[soon.packet.hop + 1]; next.channel != kNone) {
    fetch_outlet(next.channel);
    __builtin_prefetch(&net_.queues[next.queue]);
  } else {
    fetch_outlet(soon.channel);
    __builtin_prefetch(&net_.lanes[next.queue]);
  }

  look_ahead_of_service(
      [&](std::size_t place) { return net_.hops[cables_[place].packet.hop - 1].channel; });
  if (const Hop next = net_.hops[cables_[6].packet.hop + 1]; next.channel != kNone) {
    const Chain& waiting = net_.queues[next.queue].packets;
    if (!waiting.empty()) __builtin_prefetch(&cells_[waiting.last]);
  }
}

inline bool Engine::step(Time end) {
  Conveyor* soonest = &cables_;
  for (Conveyor& sender : senders_) {
    if (sender.due() < soonest->due()) soonest = &sender;
  }
  const Alarm alarm = alarms_.top();
  now_ = std::min(soonest->due(), alarm.due);
  if (now_ >= end) return false;

  if (alarm.due < soonest->due()) {
    alarms_.pop();
    ring(alarm);
  } else if (soonest == &cables_) {
    if (cables_.size() > kFitsInCache) look_ahead_of_arrivals();
    arrive(cables_.pop().packet);
  } else {
    if (soonest->size() > kFitsInCache) look_ahead_of_departures(*soonest);
    finish_sending(soonest->pop());
  }
  return true;
}

inline void Engine::enqueue(Packet packet, Hop hop) {
  Channel& channel = net_.outlets[hop.channel].channel;
  Link& link = link_of(hop.channel);
  const std::uint32_t credits = net_.sizes[packet.size].credits;
  if (!link.busy && channel.queues.empty() && std::cmp_greater_equal(channel.credits, credits)) {
    return transmit(packet, hop);
  }

  if (free_cell_ == kNone) {
    free_cell_ = static_cast<Id>(cells_.size());
    cells_.emplace_back();
  }
  const Id cell = std::exchange(free_cell_, cells_[free_cell_].next);
  cells_[cell].packet = packet;
  Queue& queue = net_.queues[hop.queue];
  if (queue.packets.empty()) channel.queues.push(net_.queues, hop.queue);
  queue.packets.push(cells_, cell);
  channel.backlog += credits;
  if (!link.busy) {
    channel.starved = true;
    link.stalled_since = std::min(link.stalled_since, now_);
  }
}

/// Round robin twice over: among the virtual lanes that have credits, and among each one's inputs.
inline void Engine::serve(Id link_id) {
  Link& link = net_.outlets[link_id].link;
  for (Id asked = 0; asked <= net_.last_lane; ++asked) {
    const Id lane = (link.turn + asked) & net_.last_lane;
    Channel& channel = net_.outlets[link_id | lane].channel;
    if (channel.queues.empty()) continue;
    Queue& queue = net_.queues[channel.queues.first];
    const Packet packet = cells_[queue.packets.first].packet;
    const std::uint32_t credits = net_.sizes[packet.size].credits;
    if (std::cmp_less(channel.credits, credits)) {
      channel.starved = true;
      link.stalled_since = std::min(link.stalled_since, now_);
      continue;
    }

    const Id cell = queue.packets.pop(cells_);
    cells_[cell].next = std::exchange(free_cell_, cell);
    const Id served = channel.queues.pop(net_.queues);
    if (!queue.packets.empty()) channel.queues.push(net_.queues, served);
    channel.backlog -= credits;
    link.turn = static_cast<std::uint8_t>(lane + 1);
    return transmit(packet, {link_id | lane, served});
  }
}

inline void Engine::transmit(Packet packet, Hop hop) {
  Channel& channel = net_.outlets[hop.channel].channel;
  Link& link = link_of(hop.channel);
  const std::uint32_t credits = net_.sizes[packet.size].credits;
  channel.credits -= static_cast<std::int32_t>(credits);
  if (channel.backlog > link.threshold && credits >= link.smallest_marked) {
    // A port that is short of credits is only a victim of congestion further on.
    const bool is_root = !channel.starved && std::cmp_greater_equal(channel.credits, credits);
    if ((is_root || link.in_victim_mask) && random() >> 32 <= link.mark_chance) {
      packet.marked = true;
    }
  }
  channel.starved = false;
  if (link.stalled_since != kNever) {
    link.stalled += now_ - std::exchange(link.stalled_since, kNever);
  }

  const Id kind = net_.pace_of[link.speed + packet.size];
  const Time pace = net_.paces[kind];
  link.busy = true;
  link.sending += pace;
  senders_[kind].push({now_ + pace, packet, hop.channel});
  if (packet.at_source) leave_source(hop.queue, pace);
}

inline void Engine::finish_sending(Conveyor::Entry entry) {
  ++hops_;
  entry.due += net_.delay;
  cables_.push(entry);
  link_of(entry.channel).busy = false;
  serve(net_.link_of(entry.channel));
}

inline void Engine::arrive(Packet packet) {
  const std::uint32_t credits = net_.sizes[packet.size].credits;
  if (!packet.at_source) give_credits(net_.hops[packet.hop - 1].channel, credits);
  const Hop next = net_.hops[packet.hop + 1];
  if (next.channel == kNone) {
    give_credits(net_.hops[packet.hop].channel, credits);
    return deliver(next.queue, packet);
  }
  ++packet.hop;
  packet.at_source = false;
  enqueue(packet, next);
}

inline void Engine::give_credits(Id channel_id, std::uint32_t credits) {
  Channel& channel = net_.outlets[channel_id].channel;
  channel.credits += static_cast<std::int32_t>(credits);
  if (channel.starved && !link_of(channel_id).busy) serve(net_.link_of(channel_id));
}

void Engine::make_ready(Id lane_id) {
  Lane& lane = net_.lanes[lane_id];
  if (lane.is_probe) lane.probe_sent = now_;
  net_.gates[lane.gate].lanes.push(net_.lanes, lane_id);
  offer(lane.gate);
}

void Engine::offer(Id gate_id) {
  Gate& gate = net_.gates[gate_id];
  if (gate.armed || gate.lanes.empty()) return;
  gate.armed = true;
  if (now_ < gate.opens) {
    alarms_.push({gate.opens, gate_id, Alarm::Kind::gate_opens});
  } else {
    inject(gate_id);
  }
}

void Engine::inject(Id gate_id) {
  Gate& gate = net_.gates[gate_id];
  const Id lane_id = gate.lanes.pop(net_.lanes);
  Lane& lane = net_.lanes[lane_id];
  const bool last = --lane.packets_left == 0;
  if (last) {
    lane.packets_left = lane.packets_per_message;
    if (lane.acknowledged) --lane.messages_allowed;
  }
  if (lane.messages_allowed > 0) gate.lanes.push(net_.lanes, lane_id);
  ++made_;
  enqueue(
      {.hop = lane.first_hop, .size = last ? lane.last_size : lane.full_size, .ends_message = last},
      {gate.channel, gate_id});
}

void Engine::leave_source(Id gate_id, Time pace) {
  Gate& gate = net_.gates[gate_id];
  if (!gate.table.empty()) {
    gate.decay(now_);
    const TableEntry entry = gate.table[gate.index];
    if (entry.multiplier > 0) gate.opens = now_ + pace + ((pace >> entry.shift) * entry.multiplier);
  }
  gate.armed = false;
  offer(gate_id);
}

void Engine::deliver(Id lane_id, Packet packet) {
  Lane& lane = net_.lanes[lane_id];
  ++delivered_;
  lane.bytes += net_.sizes[packet.size].payload;
  if (packet.marked) {
    ++lane.marks;
    alarms_.push({now_ + lane.way_back, lane.gate, Alarm::Kind::echo});
  }
  if (packet.ends_message && lane.acknowledged) {
    alarms_.push({now_ + lane.way_back, lane_id, Alarm::Kind::acknowledgement});
  }
}

void Engine::ring(Alarm alarm) {
  if (alarm.kind == Alarm::Kind::gate_opens) return inject(alarm.subject);
  if (alarm.kind == Alarm::Kind::echo) return net_.gates[alarm.subject].take_echo(now_);

  Lane& lane = net_.lanes[alarm.subject];
  if (lane.is_probe && alarm.kind == Alarm::Kind::acknowledgement) {
    probes_.push_back({alarm.subject, now_, now_ - std::exchange(lane.probe_sent, kNever)});
    // At random, or probes would keep meeting the same phase of the other traffic.
    const auto rest = static_cast<Time>(random() % (2 * probe_gap_ + 1));
    alarms_.push({now_ + rest, alarm.subject, Alarm::Kind::probe_due});
  } else if (lane.messages_allowed++ == 0) {
    make_ready(alarm.subject);
  }
}

/// SplitMix64. The standard library's distributions differ between its implementations.
inline std::uint64_t Engine::random() {
  std::uint64_t bits = random_state_ += 0x9e3779b97f4a7c15;
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
  return bits ^ bits >> 31;
}

}  // namespace ibccsweep::model
// NOLINTEND(misc-no-recursion)
