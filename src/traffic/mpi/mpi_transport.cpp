#include "traffic/mpi/mpi_transport.hpp"

#include <algorithm>

#include "traffic/library_settings.hpp"

namespace ibccsweep {
namespace {

/// Each receive needs a buffer of its own, so fewer large messages are under way: enough to keep a
/// link busy, and few enough to stay in the cache.
std::size_t depth_of(const FlowEnd& end) {
  const FlowShape& shape = end.shape;
  // A second receive is ready for a burst that comes before the first has been posted again.
  if (shape.pause) return end.sends ? 1 : 2;
  if (shape.depth) return *shape.depth;
  constexpr std::uint64_t kBytesUnderWay = 512 << 10;
  return std::clamp<std::uint64_t>(kBytesUnderWay / shape.message_bytes, 2, 64);
}

OwnedRequests make_requests(std::size_t slots) {
  OwnedRequests requests(requests_create(static_cast<int>(slots)), requests_destroy);
  if (!requests) throw std::bad_alloc();
  return requests;
}

}  // namespace

std::string MpiTransport::describe() const {
  const std::string_view text = world_library_version();
  return printable(text.substr(0, text.find_first_of(",\n")));
}

Strings MpiTransport::warnings() const { return library_warnings(plan_.groups); }

std::string MpiTransport::report_fields(const FlowEnd& end) const {
  const double share = end.place ? least_share_sent(end.place->round, end.shape.message_bytes) : 1;
  return share < 1 ? fmt::format(" least_share={:.4g}", share) : "";
}

Strings MpiTransport::open(std::vector<FlowEnd> ends) {
  ends_ = std::move(ends);
  for (std::size_t index = 0; index < ends_.size(); ++index) {
    const FlowShape& shape = ends_[index].shape;
    if (shape.has_bulk() && !shape.collective) add_stream(index, false, depth_of(ends_[index]));
    if (shape.has_probe()) add_stream(index, true, 1);
  }
  requests_ = make_requests(stream_of_.size());
  filled_.assign(stream_of_.size(), false);
  completed_.resize(stream_of_.size());
  open_collectives();
  Strings nothing(ends_.size(), "-");
  return nothing;
}

void MpiTransport::open_collectives() {
  for (std::size_t index = 0; index < plan_.groups.size(); ++index) {
    const FlowGroup& group = plan_.groups[index];
    if (!group.shape.collective || !group.shape.has_bulk()) continue;
    const auto first =
        std::ranges::find(ends_, index, [](const FlowEnd& end) { return end.flow.group; });
    const auto place = first == ends_.end() ? std::nullopt : first->place;
    // The ranks outside a group take part in making its communicator too.
    Group* const ranks =
        group_create(place ? static_cast<int>(place->rank) : -1, may_block(plan_, index) ? 1 : 0);
    if (!place) continue;
    if (ranks == nullptr) throw std::bad_alloc();
    collectives_.emplace_back(ranks, group.name, ends_, *place);
  }
}

void MpiTransport::add_stream(std::size_t end, bool is_probe, std::size_t depth) {
  const std::size_t bytes = is_probe ? kProbeBytes : ends_[end].shape.message_bytes;
  Stream stream{.end = end,
                .is_probe = is_probe,
                .bytes = bytes,
                .buffer = std::vector<std::byte>(bytes * (ends_[end].sends ? 1 : depth)),
                .first_slot = stream_of_.size(),
                .depth = depth};
  if (ends_[end].sends) ends_[end].fill(stream.buffer);
  if (ends_[end].sends && ends_[end].shape.pause && !is_probe) {
    stream.bursts = RoundTimer::of_bursts(ends_[end], end, 0);
  }
  stream_of_.insert(stream_of_.end(), depth, streams_.size());
  streams_.push_back(std::move(stream));
}

std::span<std::byte> MpiTransport::message_in(std::size_t slot) {
  Stream& stream = streams_[stream_of_[slot]];
  const std::size_t place = ends_[stream.end].sends ? 0 : slot - stream.first_slot;
  return std::span(stream.buffer).subspan(place * stream.bytes, stream.bytes);
}

void MpiTransport::connect(const Strings& /*peers*/) {
  // Libraries connect two ranks at their first message, which must not fall within the window.
  const int tag = 0;
  const OwnedRequests greetings = make_requests(ends_.size());
  for (std::size_t i = 0; i < ends_.size(); ++i) {
    const int peer = static_cast<int>(ends_[i].peer());
    if (ends_[i].sends) {
      requests_send(greetings.get(), static_cast<int>(i), nullptr, 0, peer, tag);
    } else {
      requests_receive(greetings.get(), static_cast<int>(i), nullptr, 0, peer, tag);
    }
  }
  requests_wait_for_all(greetings.get());
  for (MpiCollective& collective : collectives_) collective.rehearse();
}

void MpiTransport::post(std::size_t slot) {
  Stream& stream = streams_[stream_of_[slot]];
  const FlowEnd& end = ends_[stream.end];
  const int peer = static_cast<int>(end.peer());
  const int tag = static_cast<int>(2 * end.flow.group) + (stream.is_probe ? 2 : 1);
  const int length = stream.ending ? 0 : static_cast<int>(stream.bytes);
  std::byte* data = message_in(slot).data();
  ++stream.under_way;
  if (end.sends) {
    requests_send(requests_.get(), static_cast<int>(slot), data, length, peer, tag);
  } else {
    requests_receive(requests_.get(), static_cast<int>(slot), data, length, peer, tag);
  }
}

void MpiTransport::run(Window& window) {
  for (std::size_t slot = 0; slot < stream_of_.size(); ++slot) {
    const Stream& stream = streams_[stream_of_[slot]];
    if (stream.bursts || (stream.is_probe && ends_[stream.end].sends)) {
      resting_.push_back(slot);
    } else {
      post(slot);
    }
  }
  for (bool streaming = !streams_.empty(), busy = true; busy;) {
    streaming = streaming && poll_streams(window);
    busy = streaming;
    for (MpiCollective& collective : collectives_) busy = collective.advance(window) || busy;
  }
  // A collective can have its last round before this rank has heard that the window has closed.
  while (!collectives_.empty() && window.tick()) world_progress();
}

/// Returns whether any stream goes on.
bool MpiTransport::poll_streams(Window& window) {
  if (!resting_.empty()) wake_rested(window, window.tick());
  const int count = requests_poll(requests_.get(), completed_.data());
  if (count < 0) world_progress();
  const bool open = window.tick();
  for (int i = 0; i < count; ++i) {
    const int slot = completed_[i];
    Stream& stream = streams_[stream_of_[slot]];
    --stream.under_way;
    if (ends_[stream.end].sends) {
      sent(slot, window, open);
    } else {
      received(slot, requests_received_length(requests_.get(), i));
    }
  }
  return count >= 0 || !resting_.empty();
}

void MpiTransport::sent(std::size_t slot, Window& window, bool open) {
  Stream& stream = streams_[stream_of_[slot]];
  if (stream.ending) return;
  if (stream.is_probe) {
    window.probe(stream.end, stream.sent);
  } else {
    window.count(stream.end, stream.bytes);
  }
  if (stream.bursts) stream.bursts->end(window);
  if (open && (stream.is_probe || stream.bursts)) return resting_.push_back(slot);
  stream.ending = !open && stream.under_way == 0;
  if (open || stream.ending) post(slot);
}

void MpiTransport::received(std::size_t slot, int length) {
  if (length < 0) return;  // cancelled
  Stream& stream = streams_[stream_of_[slot]];
  if (length > 0) {
    filled_[slot] = stream.delivered = true;
    if (!stream.ending) post(slot);
    return;
  }
  stream.ending = true;
  for (std::size_t other = 0; other < stream.depth; ++other) {
    requests_cancel(requests_.get(), static_cast<int>(stream.first_slot + other));
  }
}

void MpiTransport::wake_rested(const Window& window, bool open) {
  std::erase_if(resting_, [&](std::size_t slot) {
    Stream& stream = streams_[stream_of_[slot]];
    const bool is_due =
        stream.bursts ? stream.bursts->is_due(window) : window.now() >= stream.sent + kProbeGap;
    if (open && !is_due) return false;
    stream.sent = Clock::now();
    if (stream.bursts) stream.bursts->begin(stream.sent);
    post(slot);
    return true;
  });
}

void MpiTransport::close() {
  for (MpiCollective& collective : collectives_) collective.close();
  collectives_.clear();
  for (const Stream& stream : streams_) {
    const FlowEnd& end = ends_[stream.end];
    if (!end.sends && !stream.delivered) throw Error("{}: no message arrived", end.label);
  }
  for (std::size_t slot = 0; slot < filled_.size(); ++slot) {
    if (filled_[slot]) ends_[streams_[stream_of_[slot]].end].verify(message_in(slot));
  }
  streams_.clear();
  stream_of_.clear();
}

}  // namespace ibccsweep
