#include "traffic/collective_data.hpp"

#include <algorithm>
#include <cstring>

#include "traffic/pattern.hpp"

namespace ibccsweep {
namespace {

constexpr std::size_t kWordBytes = CollectiveData::kWordBytes;
constexpr std::byte kLastGoAhead{1};

std::size_t block_bytes_of(const CollectiveRound& round, std::uint64_t size) {
  if (round.collective != Collective::allreduce) return round.message_bytes(size);
  return std::max<std::size_t>(size / kWordBytes, 1) * kWordBytes;
}

/// Rank r of an allreduce contributes r + 1 times this, so that the sum is quick to foretell.
std::uint32_t unit_at(std::size_t index) {
  return static_cast<std::uint32_t>((index + 1) * 0x9e3779b97f4a7c15 >> 32 | 1);
}

std::uint32_t word_at(std::span<const std::byte> bytes, std::size_t index) {
  std::uint32_t word = 0;
  std::memcpy(&word, &bytes[index * kWordBytes], kWordBytes);
  return word;
}

void set_word(std::span<std::byte> bytes, std::size_t index, std::uint32_t word) {
  std::memcpy(&bytes[index * kWordBytes], &word, kWordBytes);
}

}  // namespace

CollectiveData::CollectiveData(CollectiveRound round, std::size_t rank, std::uint64_t size,
                               std::string label)
    : round_(round),
      rank_(rank),
      label_(std::move(label)),
      block_bytes_(block_bytes_of(round, size)),
      sent_(block_bytes_ * (round.collective == Collective::alltoall ? round.ranks : 1)) {
  if (adds()) {
    received_.resize(block_bytes_);
    for (std::size_t i = 0; i < block_bytes_ / kWordBytes; ++i) {
      set_word(sent_, i, unit_at(i) * static_cast<std::uint32_t>(rank + 1));
    }
    usual_head_ = sum_at(0);
    return;
  }
  if (round.collective != Collective::gather || rank == 0) {
    received_.resize(block_bytes_ * round.ranks);
  }
  for (std::size_t to = 0; to * block_bytes_ < sent_.size(); ++to) {
    fill_pattern(std::span(sent_).subspan(to * block_bytes_, block_bytes_), key_of(rank, to));
  }
  std::byte first{};
  fill_pattern({&first, 1}, key_of(0, rank));
  usual_head_ = std::to_integer<std::uint32_t>(first);
}

std::size_t CollectiveData::key_of(std::size_t from, std::size_t to) const {
  return round_.collective == Collective::alltoall ? (from * round_.ranks) + to : from;
}

std::uint32_t CollectiveData::sum_at(std::size_t index) const {
  return unit_at(index) * static_cast<std::uint32_t>(round_.ranks * (round_.ranks + 1) / 2);
}

std::uint32_t CollectiveData::head_of(std::span<const std::byte> block) const {
  return adds() ? word_at(block, 0) : std::to_integer<std::uint32_t>(block.front());
}

void CollectiveData::set_head(std::span<std::byte> block, std::uint32_t head) const {
  if (adds()) return set_word(block, 0, head);
  block.front() = static_cast<std::byte>(head);
}

void CollectiveData::announce_last_round() {
  if (round_.collective == Collective::gather) {
    go_ahead_ = kLastGoAhead;
    return;
  }
  // Lowering a head by one also lowers the sum of an allreduce by one.
  for (std::size_t offset = 0; offset < sent_.size(); offset += block_bytes_) {
    const auto block = std::span(sent_).subspan(offset);
    set_head(block, head_of(block) - 1);
  }
}

bool CollectiveData::was_last_round() const {
  if (round_.collective == Collective::gather) return go_ahead_ == kLastGoAhead;
  const std::uint32_t lowered_by = usual_head_ - head_of(received_);
  if (lowered_by > 1) fail_data_check(label_, 0, block_bytes_);
  return lowered_by == 1;
}

void CollectiveData::verify() {
  if (round_.collective != Collective::gather) set_head(received_, head_of(received_) + 1);
  if (adds()) {
    for (std::size_t i = 0; i < block_bytes_ / kWordBytes; ++i) {
      if (word_at(received_, i) != sum_at(i)) fail_data_check(label_, i * kWordBytes, block_bytes_);
    }
    return;
  }
  for (std::size_t from = 0; from * block_bytes_ < received_.size(); ++from) {
    verify_pattern(std::span(received_).subspan(from * block_bytes_, block_bytes_),
                   key_of(from, rank_), label_);
  }
}

std::uint64_t payload_per_round(const CollectiveRound& round, std::uint64_t size, std::size_t from,
                                std::size_t to) {
  const RankRange peers = round.exchange(from).sends_to;
  const bool is_peer = (to + round.ranks - peers.first) % round.ranks < peers.count;
  return is_peer ? round.steps() * round.message_bytes(size) : 0;
}

double least_share_sent(const CollectiveRound& round, std::uint64_t size) {
  // Every rank must send its own block once, and rank 1 has a flow to the next in any collective
  // but a gather.
  const std::size_t next = round.collective == Collective::gather ? 0 : 2 % round.ranks;
  return std::min(1.0, static_cast<double>(block_bytes_of(round, size)) /
                           static_cast<double>(payload_per_round(round, size, 1, next)));
}

}  // namespace ibccsweep
