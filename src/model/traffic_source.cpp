#include "model/traffic_source.hpp"

#include <algorithm>
#include <utility>

namespace ibccsweep::model {

void PausingSource::acknowledged(Id pair, Time now, Random& random, std::vector<Post>& posts) {
  complete(posted_, now);
  // The pause is random, or the messages would keep meeting the same phase of other traffic.
  posted_ = now + static_cast<Time>((own_ ? *own_ : random).next() % (2 * mean_pause_ + 1));
  posts.push_back({pair, posted_});
}

CollectiveSource::CollectiveSource(std::vector<Id> pairs, std::size_t ranks, std::size_t steps)
    : pairs_(std::move(pairs)),
      messages_(pairs_.size()),
      ranks_(ranks),
      partners_(pairs_.size() / ranks),
      steps_(steps) {
  for (const Id pair : pairs_) places_.emplace(pair, places_.size());
}

void CollectiveSource::acknowledged(Id pair, Time now, Random& /*random*/,
                                    std::vector<Post>& posts) {
  const std::size_t place = places_.at(pair);
  const std::size_t sender = place / partners_;
  ++messages_[place];
  advance(sender, now, posts);
  advance((sender + 1 + (place % partners_)) % ranks_.size(), now, posts);
}

void CollectiveSource::advance(std::size_t rank, Time now, std::vector<Post>& posts) {
  auto& [step, began] = ranks_[rank];
  const std::size_t turn = step % partners_;
  const auto has_delivered = [&, round = step / partners_](std::size_t sender) {
    return messages_[(sender * partners_) + turn] > round;
  };
  if (!has_delivered(rank) || !has_delivered((rank + ranks_.size() - turn - 1) % ranks_.size())) {
    return;
  }
  if (++step % steps_ == 0) complete(std::exchange(began, now), now);
  posts.push_back({pairs_[(rank * partners_) + (step % partners_)], now});
}

Time CollectiveSource::busy_since() const {
  return std::ranges::min(ranks_, {}, &Rank::began).began;
}

}  // namespace ibccsweep::model
