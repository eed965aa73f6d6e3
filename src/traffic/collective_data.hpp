#pragma once

#include <span>
#include <string>
#include <vector>

#include "workload/flows/collective.hpp"

namespace ibccsweep {

/// The buffers that one rank passes to a library's collective, and the check of what arrives.
/// Rank 0 announces the last round within the data, so the ranks agree on it at no cost.
class CollectiveData {
 public:
  /// An allreduce adds unsigned integers of this many bytes.
  static constexpr std::size_t kWordBytes = 4;

  /// `size` is the group's. Errors start with `label`.
  CollectiveData(CollectiveRound round, std::size_t rank, std::uint64_t size, std::string label);

  /// The whole buffer of an allreduce, or otherwise what goes from one rank to one other.
  [[nodiscard]] std::size_t block_bytes() const { return block_bytes_; }
  [[nodiscard]] std::span<const std::byte> sent() const { return sent_; }
  [[nodiscard]] std::span<std::byte> received() { return received_; }
  /// The root of a gather broadcasts this byte to start a round.
  [[nodiscard]] std::byte& go_ahead() { return go_ahead_; }

  /// Rank 0 calls this once, before the last round.
  void announce_last_round();
  /// Whether the round that has just ended was the last. Throws Error if the data says neither.
  [[nodiscard]] bool was_last_round() const;
  /// Throws Error unless the last round has delivered the right data.
  void verify();

 private:
  [[nodiscard]] bool adds() const { return round_.collective == Collective::allreduce; }
  /// The key of the pattern in the block that rank `from` sends to rank `to`.
  [[nodiscard]] std::size_t key_of(std::size_t from, std::size_t to) const;
  /// The sum of all ranks' words at `index`.
  [[nodiscard]] std::uint32_t sum_at(std::size_t index) const;
  /// The first word of an allreduce's block, or the first byte of another, carries the
  /// announcement.
  [[nodiscard]] std::uint32_t head_of(std::span<const std::byte> block) const;
  void set_head(std::span<std::byte> block, std::uint32_t head) const;

  CollectiveRound round_;
  std::size_t rank_;
  std::string label_;
  std::size_t block_bytes_;
  std::vector<std::byte> sent_;
  std::vector<std::byte> received_;
  std::byte go_ahead_{0};
  std::uint32_t usual_head_ = 0;  ///< The head of `received_` is this in every round but the last.
};

/// The payload that rank `from` sends to rank `to` in one round, if it follows the steps of
/// `round`.
std::uint64_t payload_per_round(const CollectiveRound& round, std::uint64_t size, std::size_t from,
                                std::size_t to);

/// The share of that payload which a rank must send whatever algorithm a library chooses. A leaf of
/// a tree, for example, sends only its own data, where a rank of a ring also passes on the others'.
double least_share_sent(const CollectiveRound& round, std::uint64_t size);

}  // namespace ibccsweep
