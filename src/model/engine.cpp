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
}

void Engine::run_until(Time end, const std::function<void()>& poll) {
  for (std::uint32_t events = 0; step(end); ++events) {
    if (events % 0x40000 == 0) poll();
  }
  now_ = end;
  net_.control->advance_to(now_);
  for (auto& [channel, link] : net_.outputs) {
    if (link.stalled_since != kNever) {
      link.stalled += now_ - std::exchange(link.stalled_since, now_);
    }
  }
}

// A large fabric does not fit in the cache, but a FixedDelayQueue tells what will be touched next.
// Each stage below reads what the one before has fetched. GCC drops a call that does nothing but
// prefetch, unless it is inlined first.

constexpr std::size_t kFitsInCache = 1024;

[[gnu::always_inline]] inline void Engine::fetch_output(Id channel) const {
  if (channel == kNone) return;
  __builtin_prefetch(&net_.outputs[channel]);
  if (net_.last_lane > 0) __builtin_prefetch(&net_.outputs[net_.link_of(channel)]);
}

/// `channel_at(n)` is the channel that the n-th event from now may let send.
template <typename ChannelAt>
[[gnu::always_inline]] inline void Engine::look_ahead_of_service(
    const ChannelAt& channel_at) const {
  const auto first_queue = [&](std::size_t place) {
    const Id channel = channel_at(place);
    return channel != kNone ? net_.outputs[channel].channel.queues.first : kNone;
  };
  if (const Id queue = first_queue(12); queue != kNone) {
    __builtin_prefetch(&net_.queues[queue]);
    if (queue < net_.senders.size()) __builtin_prefetch(&net_.senders[queue]);
  }
  if (const Id queue = first_queue(6); queue != kNone) {
    __builtin_prefetch(&cells_[net_.queues[queue].packets.first]);
    const Id pair = queue < net_.senders.size() ? net_.senders[queue].pairs.first : kNone;
    if (pair != kNone) __builtin_prefetch(&net_.pairs[pair]);
  }
}

[[gnu::always_inline]] inline void Engine::look_ahead_of_departures(
    const FixedDelayQueue& events) const {
  __builtin_prefetch(&events[48]);
  fetch_output(events[20].channel);
  look_ahead_of_service([&](std::size_t place) { return events[place].channel; });
}

[[gnu::always_inline]] inline void Engine::look_ahead_of_arrivals() const {
  __builtin_prefetch(&cables_[48]);
  __builtin_prefetch(&net_.hops[cables_[28].packet.hop - 1]);
  __builtin_prefetch(&net_.hops[cables_[28].packet.hop + 1]);

  const FixedDelayQueue::Entry& soon = cables_[20];
  fetch_output(net_.hops[soon.packet.hop - 1].channel);
  if (const Hop next = net_.hops[soon.packet.hop + 1]; next.channel != kNone) {
    fetch_output(next.channel);
    __builtin_prefetch(&net_.queues[next.queue]);
  } else {
    fetch_output(soon.channel);
    __builtin_prefetch(&net_.pairs[next.queue]);
  }

  look_ahead_of_service(
      [&](std::size_t place) { return net_.hops[cables_[place].packet.hop - 1].channel; });
  if (const Hop next = net_.hops[cables_[6].packet.hop + 1]; next.channel != kNone) {
    const IdQueue& waiting = net_.queues[next.queue].packets;
    if (!waiting.empty()) __builtin_prefetch(&cells_[waiting.last]);
  }
}

inline bool Engine::step(Time end) {
  FixedDelayQueue* soonest = &cables_;
  for (FixedDelayQueue& each : departures_) {
    if (each.due() < soonest->due()) soonest = &each;
  }
  const TimedEvent event = timed_events_.top();
  now_ = std::min(soonest->due(), event.due);
  if (now_ >= end) return false;

  if (event.due < soonest->due()) {
    timed_events_.pop();
    handle(event);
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
  Channel& channel = net_.outputs[hop.channel].channel;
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

/// Serves the virtual lanes that have credits in turn, and the inputs of each lane in turn.
inline void Engine::serve(Id link_id) {
  Link& link = net_.outputs[link_id].link;
  for (Id asked = 0; asked <= net_.last_lane; ++asked) {
    const Id virtual_lane = (link.turn + asked) & net_.last_lane;
    Channel& channel = net_.outputs[link_id | virtual_lane].channel;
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
    link.turn = static_cast<std::uint8_t>(virtual_lane + 1);
    return transmit(packet, {link_id | virtual_lane, served});
  }
}

inline void Engine::transmit(Packet packet, Hop hop) {
  Channel& channel = net_.outputs[hop.channel].channel;
  Link& link = link_of(hop.channel);
  const std::uint32_t credits = net_.sizes[packet.size].credits;
  channel.credits -= static_cast<std::int32_t>(credits);
  if (channel.backlog >= link.threshold) {
    // A port that is short of credits is only a victim of congestion further on.
    const bool is_root = !channel.starved && std::cmp_greater_equal(channel.credits, credits);
    const auto backlog = static_cast<std::uint32_t>(channel.backlog / net_.threshold_scale);
    if (net_.control->marks(
            net_.link_number(hop.channel),
            {now_, backlog, credits, is_root, net_.lane_levels[hop.channel & net_.last_lane]},
            random_)) {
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
  departures_[kind].push({now_ + pace, packet, hop.channel});
  if (packet.at_source) leave_source(hop.queue, pace);
}

inline void Engine::finish_sending(FixedDelayQueue::Entry entry) {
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
  if (net_.other_hops.empty()) return enqueue(packet, next);
  packet.hop = least_loaded(packet.hop);
  enqueue(packet, net_.hops[packet.hop]);
}

/// Returns the least loaded hop in the ring of `first`, by the switch's own queues and credits.
inline Id Engine::least_loaded(Id first) const {
  Id best = first;
  std::int64_t least = std::numeric_limits<std::int64_t>::max();
  for (Id hop = first; least > 0;) {
    const Id id = net_.hops[hop].channel;
    const Channel& channel = net_.outputs[id].channel;
    const std::int64_t load = std::int64_t{channel.backlog} + net_.buffer_credits - channel.credits;
    if (load < least) std::tie(least, best) = std::pair(load, hop);
    if (hop = net_.other_hops[hop]; hop == first) break;
  }
  return best;
}

inline void Engine::give_credits(Id channel_id, std::uint32_t credits) {
  Channel& channel = net_.outputs[channel_id].channel;
  channel.credits += static_cast<std::int32_t>(credits);
  if (channel.starved && !link_of(channel_id).busy) serve(net_.link_of(channel_id));
}

void Engine::make_ready(Id pair_id) {
  const QueuePair& pair = net_.pairs[pair_id];
  net_.senders[pair.sender].pairs.push(net_.pairs, pair_id);
  offer(pair.sender);
}

void Engine::offer(Id sender_id) {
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
  const bool last = --pair.packets_left == 0;
  if (last) {
    pair.packets_left = pair.packets_per_message;
    if (pair.acknowledged) --pair.messages_allowed;
  }
  if (pair.messages_allowed > 0) sender.pairs.push(net_.pairs, pair_id);
  ++made_;
  enqueue(
      {.hop = pair.first_hop, .size = last ? pair.last_size : pair.full_size, .ends_message = last},
      {sender.channel, sender_id});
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

void Engine::deliver(Id pair_id, Packet packet) {
  QueuePair& pair = net_.pairs[pair_id];
  ++delivered_;
  pair.bytes += net_.sizes[packet.size].payload;
  if (packet.marked) {
    ++pair.marks;
    timed_events_.push({now_ + pair.way_back, pair.sender, TimedEvent::Kind::notice});
  }
  if (packet.ends_message && pair.acknowledged) {
    timed_events_.push({now_ + pair.way_back, pair_id, TimedEvent::Kind::acknowledgement});
  }
}

void Engine::handle(TimedEvent event) {
  if (event.kind == TimedEvent::Kind::sender_opens) return inject(event.subject);
  if (event.kind == TimedEvent::Kind::notice) {
    Sender& sender = net_.senders[event.subject];
    sender.limited = true;
    ++sender.notices;
    return net_.control->notify(event.subject, now_);
  }

  if (event.kind == TimedEvent::Kind::next_message) return post(event.subject);
  posts_.clear();
  net_.pairs[event.subject].source->acknowledged(event.subject, now_, random_, posts_);
  for (const auto& [pair, when] : posts_) {
    if (when > now_) {
      timed_events_.push({when, pair, TimedEvent::Kind::next_message});
    } else {
      post(pair);
    }
  }
}

void Engine::post(Id pair) {
  if (net_.pairs[pair].messages_allowed++ == 0) make_ready(pair);
}

// NOLINTEND(misc-no-recursion)

}  // namespace ibccsweep::model
