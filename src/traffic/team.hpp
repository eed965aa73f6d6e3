#pragma once

#include <string>
#include <string_view>

#include "support/text.hpp"
#include "support/time.hpp"

namespace ibccsweep {

/// The copies of a traffic program, one per host. Messages go between rank 0, the leader, and each
/// of the others. Every method throws Error if the other side is gone.
class Team {
 public:
  Team(std::size_t rank, std::size_t size) : rank_(rank), size_(size) {}
  Team(const Team&) = delete;
  Team& operator=(const Team&) = delete;
  virtual ~Team() = default;

  [[nodiscard]] std::size_t rank() const { return rank_; }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] bool leads() const { return rank_ == 0; }

  virtual void send(std::size_t to, std::string_view message) = 0;
  virtual std::string receive(std::size_t from) = 0;
  /// Whether `receive(0)` would return or throw at once.
  virtual bool leader_has_spoken() = 0;

  // The next calls are collective: every rank must make them.

  /// The leader gets all messages, by rank; the others get none.
  Strings gather(std::string message);
  /// The leader passes one message for each rank, and each rank gets back its own.
  std::string scatter(Strings messages);
  void barrier() { scatter(gather("")); }
  /// How far this rank's clock is ahead of the leader's, to within half a round trip.
  Clock::duration clock_offset();

 private:
  std::size_t rank_;
  std::size_t size_;
};

}  // namespace ibccsweep
