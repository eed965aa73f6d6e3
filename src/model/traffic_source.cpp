#include "model/traffic_source.hpp"

#include <algorithm>

namespace ibccsweep::model {

void PausingSource::acknowledged(Id pair, Time now, Hosts& hosts) {
  complete(posted_, now);
  posted_ = now + rests_.after(completions().size());
  hosts.send_message(pair, posted_);
}

CollectiveSource::CollectiveSource(CollectiveRound round, const std::vector<Ends>& flows,
                                   Id first_pair, Id stripes, Rests rests)
    : round_(round),
      ranks_(is_gather() ? 1 : round.ranks),
      first_pair_(first_pair),
      stripes_(stripes),
      rests_(rests) {
  for (const Ends& ends : flows) {
    places_.emplace(ends, flows_.size());
    flows_.push_back({ends});
  }
}

void CollectiveSource::start(Hosts& hosts) {
  for (std::size_t rank = 0; rank < ranks_.size(); ++rank) begin_step(rank, 0, hosts);
}

void CollectiveSource::delivered(Id pair, Time now, Hosts& hosts) {
  Flow& flow = flow_of(pair);
  if (flow.due-- > 0) count_off(flow.ends.second, now, hosts);
}

void CollectiveSource::acknowledged(Id pair, Time now, Hosts& hosts) {
  if (!is_gather()) count_off(flow_of(pair).ends.first, now, hosts);
}

void CollectiveSource::begin_step(std::size_t rank, Time now, Hosts& hosts) {
  const auto [sends_to, receives_from] = round_.exchange(rank);
  std::size_t& awaited = ranks_[rank].awaited;
  for (std::size_t i = 0; i < sends_to.count; ++i) {
    const Id place = places_.at({rank, (sends_to.first + i) % round_.ranks});
    for (Id stripe = 0; stripe < stripes_; ++stripe) {
      hosts.send_message(first_pair_ + (place * stripes_) + stripe, now);
    }
    awaited += stripes_;
  }
  for (std::size_t i = 0; i < receives_from.count; ++i) {
    const Id place = places_.at({(receives_from.first + i) % round_.ranks, rank});
    awaited += std::max<std::int64_t>(flows_[place].due += stripes_, 0);
    for (Id stripe = 0; stripe < stripes_ && is_gather(); ++stripe) {
      hosts.request_message(first_pair_ + (place * stripes_) + stripe, now);
    }
  }
}

void CollectiveSource::count_off(std::size_t rank, Time now, Hosts& hosts) {
  auto& [step, awaited, began] = ranks_[rank];
  if (--awaited > 0) return;
  if (++step % round_.steps() == 0) {
    complete(began, now);
    began = now += rests_.after(step / round_.steps());
  }
  begin_step(rank, now, hosts);
}

Time CollectiveSource::busy_since() const {
  return std::ranges::min(ranks_, {}, &Rank::began).began;
}

}  // namespace ibccsweep::model
