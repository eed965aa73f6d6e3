#include "traffic/mpi/mpi_collective.hpp"

#include <algorithm>

namespace ibccsweep {

MpiCollective::MpiCollective(Group* group, const std::string& name, std::span<const FlowEnd> ends,
                             const CollectivePlace& place)
    : group_(group),
      place_(place),
      data_(place.round, place.rank, ends[place.first_end].shape.message_bytes, name),
      timer_(RoundTimer::of_collective(ends[place.first_end], place)) {
  for (std::size_t index = 0; index < ends.size(); ++index) {
    const FlowEnd& end = ends[index];
    if (!end.sends || !end.place || end.place->first_end != place.first_end) continue;
    payloads_.push_back({index, payload_per_round(place.round, end.shape.message_bytes, place.rank,
                                                  end.place->peer)});
  }
}

void MpiCollective::rehearse() {
  if (place_.round.collective == Collective::gather) {
    group_broadcast_byte(group_, &data_.go_ahead());
  }
  while (group_is_idle(group_) == 0) continue;
  start_exchange();
  while (group_is_idle(group_) == 0) continue;
  std::ranges::fill(data_.received(), std::byte{0});
}

bool MpiCollective::advance(Window& window) {
  if (phase_ == Phase::resting && timer_.is_due(window)) begin_round(window);
  if (phase_ == Phase::awaiting_go_ahead && group_is_idle(group_) != 0) {
    start_exchange();
    phase_ = Phase::exchanging;
  }
  if (phase_ == Phase::resting) world_progress();
  const bool has_ended = phase_ == Phase::exchanging && group_is_idle(group_) != 0;
  window.tick();
  if (has_ended) end_round(window);
  return phase_ != Phase::finished;
}

void MpiCollective::begin_round(const Window& window) {
  if (place_.rank == 0 && window.is_over()) data_.announce_last_round();
  timer_.begin();
  if (place_.round.collective == Collective::gather) {
    group_broadcast_byte(group_, &data_.go_ahead());
    phase_ = Phase::awaiting_go_ahead;
  } else {
    start_exchange();
    phase_ = Phase::exchanging;
  }
}

void MpiCollective::start_exchange() {
  const void* sent = data_.sent().data();
  void* received = data_.received().data();
  const int length = static_cast<int>(data_.block_bytes());
  switch (place_.round.collective) {
    case Collective::allreduce:
      return group_allreduce(group_, sent, received, length / int{CollectiveData::kWordBytes});
    case Collective::alltoall:
      return group_alltoall(group_, sent, received, length);
    case Collective::allgather:
      return group_allgather(group_, sent, received, length);
    case Collective::gather:
      return group_gather(group_, sent, received, length);
  }
}

void MpiCollective::end_round(Window& window) {
  timer_.end(window);
  for (const Payload& payload : payloads_) window.count(payload.end, payload.bytes);
  phase_ = data_.was_last_round() ? Phase::finished : Phase::resting;
}

void MpiCollective::close() {
  data_.verify();
  group_destroy(group_);
}

}  // namespace ibccsweep
