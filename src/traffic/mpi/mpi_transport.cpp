#include "traffic/mpi/mpi_transport.hpp"

#include <algorithm>

namespace ibccsweep {
namespace {

/// Each receive needs a buffer of its own, so large messages get fewer: enough to keep a link busy,
/// and few enough to stay in the cache.
std::size_t default_depth(const FlowShape& shape) {
  constexpr std::uint64_t kBytesUnderWay = 512 << 10;
  return std::clamp<std::uint64_t>(kBytesUnderWay / shape.message_bytes, 2, 64);
}

}  // namespace

std::string MpiTransport::describe() const {
  std::string text(MPI_MAX_LIBRARY_VERSION_STRING, '\0');
  int length = 0;
  MPI_Get_library_version(text.data(), &length);
  return printable(text.substr(0, text.find_first_of(std::string_view(",\n\0", 3))));
}

Strings MpiTransport::open(std::vector<FlowEnd> ends) {
  ends_ = std::move(ends);
  for (std::size_t index = 0; index < ends_.size(); ++index) {
    const FlowShape& shape = ends_[index].shape;
    if (shape.has_bulk()) {
      add_stream(index, false, shape.depth ? *shape.depth : default_depth(shape));
    }
    if (shape.has_probe()) add_stream(index, true, 1);
  }
  requests_.assign(stream_of_.size(), MPI_REQUEST_NULL);
  filled_.assign(stream_of_.size(), false);
  Strings nothing(ends_.size(), "-");
  return nothing;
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
  std::vector<MPI_Request> greetings(ends_.size());
  for (std::size_t i = 0; i < ends_.size(); ++i) {
    const int peer = static_cast<int>(ends_[i].peer());
    if (ends_[i].sends) {
      MPI_Issend(nullptr, 0, MPI_BYTE, peer, tag, MPI_COMM_WORLD, &greetings[i]);
    } else {
      MPI_Irecv(nullptr, 0, MPI_BYTE, peer, tag, MPI_COMM_WORLD, &greetings[i]);
    }
  }
  MPI_Waitall(static_cast<int>(greetings.size()), greetings.data(), MPI_STATUSES_IGNORE);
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
    MPI_Issend(data, length, MPI_BYTE, peer, tag, MPI_COMM_WORLD, &requests_[slot]);
  } else {
    MPI_Irecv(data, length, MPI_BYTE, peer, tag, MPI_COMM_WORLD, &requests_[slot]);
  }
}

void MpiTransport::run(Window& window) {
  for (std::size_t slot = 0; slot < requests_.size(); ++slot) {
    const Stream& stream = streams_[stream_of_[slot]];
    if (stream.is_probe && ends_[stream.end].sends) {
      resting_probes_.push_back(slot);
    } else {
      post(slot);
    }
  }
  std::vector<int> slots(requests_.size());
  std::vector<MPI_Status> statuses(requests_.size());
  for (int count = 0; count != MPI_UNDEFINED || !resting_probes_.empty();) {
    if (!resting_probes_.empty()) send_due_probes(window.now(), window.tick());
    MPI_Testsome(static_cast<int>(requests_.size()), requests_.data(), &count, slots.data(),
                 statuses.data());
    const bool open = window.tick();
    for (int i = 0; count != MPI_UNDEFINED && i < count; ++i) {
      Stream& stream = streams_[stream_of_[slots[i]]];
      --stream.under_way;
      if (ends_[stream.end].sends) {
        sent(slots[i], window, open);
      } else {
        received(slots[i], statuses[i]);
      }
    }
  }
}

void MpiTransport::sent(std::size_t slot, Window& window, bool open) {
  Stream& stream = streams_[stream_of_[slot]];
  if (stream.ending) return;
  if (stream.is_probe) {
    window.probe(stream.end, stream.sent);
    if (open) return resting_probes_.push_back(slot);
  } else {
    window.count(stream.end, stream.bytes);
  }
  stream.ending = !open && stream.under_way == 0;
  if (open || stream.ending) post(slot);
}

void MpiTransport::received(std::size_t slot, const MPI_Status& status) {
  Stream& stream = streams_[stream_of_[slot]];
  int cancelled = 0;
  int length = 0;
  MPI_Test_cancelled(&status, &cancelled);
  if (cancelled != 0) return;
  MPI_Get_count(&status, MPI_BYTE, &length);
  if (length > 0) {
    filled_[slot] = stream.delivered = true;
    if (!stream.ending) post(slot);
    return;
  }
  stream.ending = true;
  for (MPI_Request& other : std::span(requests_).subspan(stream.first_slot, stream.depth)) {
    if (other != MPI_REQUEST_NULL) MPI_Cancel(&other);
  }
}

void MpiTransport::send_due_probes(Clock::time_point now, bool open) {
  std::erase_if(resting_probes_, [&](std::size_t slot) {
    Stream& stream = streams_[stream_of_[slot]];
    if (open && now < stream.sent + kProbeGap) return false;
    stream.sent = Clock::now();
    post(slot);
    return true;
  });
}

void MpiTransport::close() {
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
