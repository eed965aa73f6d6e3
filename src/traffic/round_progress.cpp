#include "traffic/round_progress.hpp"

#include <algorithm>

namespace ibccsweep {

RankRange RoundProgress::begin_step() {
  const std::size_t lead_in = round_.collective == Collective::gather ? 1 : 0;
  const bool is_go_ahead = next_step_ < lead_in;
  Exchange exchange = round_.exchange(rank_);
  if (is_go_ahead) std::swap(exchange.sends_to, exchange.receives_from);
  next_step_ = (next_step_ + 1) % (lead_in + round_.steps());

  const unsigned parts = is_go_ahead ? 1 : parts_;
  unacknowledged_ = exchange.sends_to.count * parts;
  for (std::size_t i = 0; i < exchange.receives_from.count; ++i) {
    std::int64_t& early = early_parts_[(exchange.receives_from.first + i) % round_.ranks];
    early -= parts;
    awaited_ += std::max<std::int64_t>(-early, 0);
  }
  return exchange.sends_to;
}

}  // namespace ibccsweep
