#include "model/engine.hpp"

// NOLINTBEGIN(misc-no-recursion): a source that starts a packet queues its next, and no deeper
namespace ibccsweep::model {

Engine::Engine(Network network, std::uint64_t seed)
    : net_(std::move(network)), random_(seed), departures_(net_.paces.size()) {
  timed_events_.push({});  // never due, so that there is always a top
  // Senders start at random times, because simulated ones that start in step stay in step.
  const Time slowest = net_.paces.empty() ? 1 : std::ranges::max(net_.paces);
  for (Sender& sender : net_.senders) {
    sender.opens = 1 + static_cast<Time>(random_.next() % slowest);
  }
  for (Id pair = 0; pair < net_.pairs.size(); ++pair) {
    if (net_.pairs[pair].messages_allowed > 0) make_ready(pair);
  }
  for (const auto& source : net_.sources) source->start(hosts_);
}

void Engine::run_until(Time end, const std::function<void()>& poll) {
  for (std::uint32_t events = 0; step(end); ++events) {
    if (events % 0x40000 == 0) poll();
  }
  now_ = end;
  for (auto& [channel, link] : net_.outputs) {
    if (link.stalled_since != kNever) {
      link.stalled += now_ - std::exchange(link.stalled_since, now_);
    }
  }
}

// A large fabric does not fit in the cache, but a FixedDelayQueue tells what will be touched next.
// Each stage below reads what the one before has fetched. GCC drops a call that does nothing but
// prefetch, unless it is inlined first.

constexpr std::size_t kFitsInCache = 8192;

[[gnu::always_inline]] inline void Engine::fetch_output(Id channel) const {
  if (channel == kNone) return;
  __builtin_prefetch(&net_.outputs[channel]);
  if (net_.last_lane > 0) __builtin_prefetch(&net_.outputs[net_.link_of(channel)]);
}

[[gnu::always_inline]] inline void Engine::fetch_first_packet(Id channel) const {
  const Id first = channel != kNone ? net_.outputs[channel].channel.packets.first : kNone;
  if (first != kNone) __builtin_prefetch(&packets_[first]);
}

[[gnu::always_inline]] inline void Engine::look_ahead_of_departures(
    const FixedDelayQueue& events) const {
  __builtin_prefetch(&events[48]);
  fetch_output(events[28].channel);
  fetch_first_packet(events[20].channel);
  const auto pair_at_source = [&](std::size_t place) -> const QueuePair* {
    const Id first = net_.outputs[events[place].channel].channel.packets.first;
    return first != kNone && packets_[first].previous == kNone ? &net_.pairs[packets_[first].pair]
                                                               : nullptr;
  };
  __builtin_prefetch(pair_at_source(12));
  if (const QueuePair* pair = pair_at_source(5)) __builtin_prefetch(&net_.senders[pair->sender]);
}

[[gnu::always_inline]] inline void Engine::look_ahead_of_arrivals() const {
  __builtin_prefetch(&cables_[60]);
  __builtin_prefetch(&packets_[cables_[36].packet]);
  __builtin_prefetch(&net_.hops[packets_[cables_[26].packet].first_choice()]);

  const Packet& soon = packets_[cables_[16].packet];
  fetch_output(soon.previous);
  fetch_output(soon.choices > 0 ? net_.hops[soon.first_choice()].channel : soon.channel);
  if (soon.choices == 0) __builtin_prefetch(&net_.pairs[soon.pair]);
  fetch_first_packet(packets_[cables_[6].packet].previous);
}

[[gnu::always_inline]] inline bool Engine::step(Time end) {
  const Time departure = departures_.soonest().due();
  const Time arrival = cables_.due();
  const Time of_packets = std::min(departure, arrival);
  now_ = std::min(of_packets, timed_events_.top().due);
  if (now_ >= end) return false;

  if (now_ == arrival) {
    if (cables_.size() > kFitsInCache) look_ahead_of_arrivals();
    arrive(cables_.pop().packet);
  } else if (now_ == departure) {
    if (departures_.soonest().size() > kFitsInCache) {
      look_ahead_of_departures(departures_.soonest());
    }
    finish_sending();
  } else {
    const TimedEvent event = timed_events_.top();
    timed_events_.pop();
    handle(event);
  }
  return true;
}

[[gnu::always_inline]] inline void Engine::enqueue(Id id) {
  const Packet& packet = packets_[id];
  Channel& channel = net_.outputs[packet.channel].channel;
  const Link& link = link_of(packet.channel);
  if (!link.busy && channel.packets.empty() && channel.credits >= packet.credits) {
    return transmit(id);
  }

  channel.backlog += packet.credits;
  if (packet.previous == kNone && !packet.is_data()) {
    channel.packets.push_front(packets_, id);  // An adapter sends its replies before its own data.
  } else {
    channel.packets.push(packets_, id);
  }
  if (!link.busy) serve(net_.link_of(packet.channel));
}

[[gnu::always_inline]] inline std::uint32_t Engine::ready_credits(Id channel_id) {
  Channel& channel = net_.outputs[channel_id].channel;
  if (channel.packets.empty()) return 0;
  const std::uint32_t credits = packets_[channel.packets.first].credits;
  if (channel.credits >= credits) return credits;
  channel.starved = true;
  Link& link = link_of(channel_id);
  link.stalled_since = std::min(link.stalled_since, now_);
  return 0;
}

inline void Engine::serve(Id link) {
  Id id = link;
  if (net_.last_lane > 0) {
    const auto lane = net_.arbiters[net_.link_number(link)].next(
        [&](unsigned asked) { return ready_credits(link | asked); });
    if (!lane) return;
    id |= *lane;
  } else if (ready_credits(link) == 0) {
    return;
  }
  Channel& channel = net_.outputs[id].channel;
  const Id packet = channel.packets.pop(packets_);
  channel.backlog -= packets_[packet].credits;
  channel.peak = std::max(channel.peak, channel.backlog);
  transmit(packet);
}

[[gnu::always_inline]] inline void Engine::transmit(Id id) {
  Packet& packet = packets_[id];
  Channel& channel = net_.outputs[packet.channel].channel;
  Link& link = link_of(packet.channel);
  const Id kind = net_.pace_of[link.speed + packet.size];
  const Time pace = net_.paces[kind];
  channel.credits -= packet.credits;
  if (channel.backlog >= link.threshold && packet.is_data()) let_cc_see(packet, channel);
  channel.starved = false;
  if (link.stalled_since != kNever) {
    link.stalled += now_ - std::exchange(link.stalled_since, kNever);
  }
  link.busy = true;
  link.sending += pace;

  departures_.push(kind, now_ + pace, id, packet.channel);
  if (packet.previous == kNone && packet.is_data()) {
    leave_source(net_.pairs[packet.pair].sender, pace);
  }
}

void Engine::let_cc_see(Packet& packet, const Channel& channel) {
  const CongestionControl::Departure departure{
      .now = now_,
      .backlog = static_cast<std::uint32_t>(channel.backlog / net_.threshold_scale),
      .credits = packet.credits,
      // A port that is short of credits is only a victim of congestion further on.
      .is_root = !channel.starved && channel.credits >= packet.credits,
      .lane = static_cast<std::uint8_t>(packet.channel & net_.last_lane),
      .service_level = net_.pairs[packet.pair].service_level};
  if (!net_.control->marks(net_.link_number(packet.channel), departure, random_)) return;
  packet.kind = Packet::Kind::marked_data;
  ++net_.marks[net_.link_number(packet.channel)];
  has_marked_ = true;
}

[[gnu::always_inline]] inline void Engine::finish_sending() {
  const auto [due, packet, channel] = departures_.pop();
  ++hops_;
  cables_.push(now_ + net_.delay, packet, channel);
  link_of(channel).busy = false;
  if (net_.last_lane > 0 || !net_.outputs[channel].channel.packets.empty()) {
    serve(net_.link_of(channel));
  }
}

[[gnu::always_inline]] inline void Engine::arrive(Id id) {
  if (packets_[id].previous != kNone) give_credits(packets_[id].previous, packets_[id].credits);
  Packet& packet = packets_[id];
  if (packet.choices == 0) return deliver(id);
  packet.previous = packet.channel;
  packet.take(net_.hops[packet.choices > 1 ? least_loaded(packet) : packet.first_choice()]);
  enqueue(id);
}

/// Chooses by the switch's own queues and credits. Each queue pair starts its search at a choice of
/// its own, and takes the first way on which nothing waits.
inline Id Engine::least_loaded(const Packet& packet) const {
  const Id first = packet.first_choice();
  const std::uint32_t scattered = packet.pair * 0x9e3779b9U;
  Id choice = static_cast<Id>((std::uint64_t{scattered} * packet.choices) >> 32);
  const std::uint32_t in_flight = net_.credits_on_cable + (2 * packet.credits);
  Id best = choice;
  std::uint32_t least = kNone;
  for (unsigned asked = 0; asked < packet.choices; ++asked) {
    const Id id = net_.hops[first + choice].channel;
    const Channel& channel = net_.outputs[id].channel;
    const std::uint32_t load = channel.backlog + net_.buffer_credits - channel.credits;
    if (load <= in_flight && !net_.outputs[net_.link_of(id)].link.busy) return first + choice;
    if (load < least) std::tie(least, best) = std::pair(load, choice);
    if (++choice == packet.choices) choice = 0;
  }
  return first + best;
}

[[gnu::always_inline]] inline void Engine::give_credits(Id channel_id, std::uint32_t credits) {
  Channel& channel = net_.outputs[channel_id].channel;
  channel.credits += credits;
  if (channel.starved && !link_of(channel_id).busy) serve(net_.link_of(channel_id));
}

void Engine::make_ready(Id pair_id) {
  const QueuePair& pair = net_.pairs[pair_id];
  net_.senders[pair.sender].pairs.push(net_.pairs, pair_id);
  offer(pair.sender);
}

inline void Engine::offer(Id sender_id) {
  Sender& sender = net_.senders[sender_id];
  if (sender.armed || sender.pairs.empty()) return;
  sender.armed = true;
  if (now_ < sender.opens) {
    timed_events_.push({sender.opens, sender_id, TimedEvent::Kind::sender_opens});
  } else {
    inject(sender_id);
  }
}

void Engine::inject(Id sender_id) {
  Sender& sender = net_.senders[sender_id];
  const Id pair_id = sender.pairs.pop(net_.pairs);
  QueuePair& pair = net_.pairs[pair_id];
  const bool last = --pair.packets_to_send == 0;
  if (last) {
    pair.packets_to_send = pair.packets_per_message;
    --pair.messages_allowed;
  }
  if (pair.messages_allowed > 0) sender.pairs.push(net_.pairs, pair_id);
  send(pair_id, pair.out, Packet::Kind::data, last ? pair.last_size : pair.full_size);
}

void Engine::leave_source(Id sender_id, Time pace) {
  Sender& sender = net_.senders[sender_id];
  if (sender.limited) {
    const auto pause = net_.control->pause_after(sender_id, now_, pace);
    sender.limited = pause.has_value();
    if (pause > 0) sender.opens = now_ + pace + *pause;
  }
  sender.armed = false;
  offer(sender_id);
}

inline void Engine::send(Id pair, const Route& route, Packet::Kind kind, std::uint8_t size) {
  if (free_packet_ == kNone) {
    free_packet_ = static_cast<Id>(packets_.size());
    packets_.emplace_back();
  }
  const Id id = std::exchange(free_packet_, packets_[free_packet_].next);
  Packet& packet = packets_[id];
  packet.take(route.first);
  packet.size = size;
  packet.kind = kind;
  packet.credits = net_.sizes[size].credits;
  packet.last = route.last;
  packet.previous = kNone;
  packet.pair = pair;
  ++made_;
  enqueue(id);
}

void Engine::deliver(Id id) {
  const Packet packet = packets_[id];
  packets_[id].next = std::exchange(free_packet_, id);
  give_credits(packet.channel, packet.credits);
  using enum Packet::Kind;
  QueuePair& pair = net_.pairs[packet.pair];
  ++delivered_;
  switch (packet.kind) {
    case marked_data:
      ++pair.marks;
      if (net_.control->sends_notice(pair.sender, now_)) send(packet.pair, pair.notices, notice);
      [[fallthrough]];
    case data:
      pair.bytes += net_.sizes[packet.size].payload;
      // Adaptive routes change the order of packets, so a message is whole when enough have come.
      if (--pair.packets_to_arrive > 0) return;
      pair.packets_to_arrive = pair.packets_per_message * pair.messages_per_acknowledgement;
      send(packet.pair, pair.back, acknowledgement);
      return pair.source->delivered(packet.pair, now_, hosts_);
    case acknowledgement:
      return pair.source->acknowledged(packet.pair, now_, hosts_);
    case request:
      return hosts_.send_message(packet.pair, now_);
    case notice:
      net_.senders[pair.sender].limited = true;
      ++net_.senders[pair.sender].notices;
      return net_.control->notify(pair.sender, now_);
  }
}

void Engine::handle(TimedEvent event) {
  if (event.kind == TimedEvent::Kind::sender_opens) return inject(event.subject);
  QueuePair& pair = net_.pairs[event.subject];
  if (event.kind == TimedEvent::Kind::request) {
    return send(event.subject, pair.back, Packet::Kind::request);
  }
  const bool was_idle = pair.messages_allowed == 0;
  pair.messages_allowed += pair.messages_per_acknowledgement;
  if (was_idle) make_ready(event.subject);
}

// NOLINTEND(misc-no-recursion)

}  // namespace ibccsweep::model
