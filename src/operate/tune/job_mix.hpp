#pragma once

#include <random>
#include <span>
#include <vector>

#include "operate/tune/placement.hpp"

namespace ibccsweep::tuning {

/// The traffic of one job, on no hosts yet.
struct Job {
  enum class Kind : std::uint8_t {
    allreduce,
    allgather,
    alltoall,
    gather,
    incast,
    permutation,
    checkpoint,
    read
  };

  Kind kind = Kind::allreduce;
  std::size_t hosts = 2;    ///< without the storage servers
  std::uint64_t bytes = 0;  ///< a group's `size`
  unsigned queue_pairs = 1;
  double rest = 0;  ///< the mean pause, as a multiple of the time that a round takes alone

  [[nodiscard]] bool uses_storage() const { return kind == Kind::checkpoint || kind == Kind::read; }
};

/// A way in which the devices may differ from what the model takes for granted.
enum class Guess : std::uint8_t {
  none,
  half_buffer,
  double_buffer,
  early_marks,
  late_marks,

  static_routes,
  slow_hosts
};

/// Jobs that run at the same time.
struct JobMix {
  std::vector<Job> jobs;
  Spacing placement = Spacing::spread;
  /// Whether the jobs run on the same hosts. A host that waits for storage never runs another.
  bool shares_hosts = false;
  /// If set, the first job is a hotspot of steady senders, and a flow that it holds up replaces the
  /// rest.
  bool is_hotspot = false;
  Guess guess = Guess::none;
  std::uint64_t seed = 1;  ///< It chooses the hosts.
};

/// Draws mixes of jobs at random, each on hosts of its own. The same seed gives the same ones on
/// every platform.
class JobMixSource {
 public:
  JobMixSource(std::uint64_t seed, std::size_t hosts, std::vector<Guess> guesses)
      : random_(seed), hosts_(hosts), guesses_(std::move(guesses)) {}

  JobMix draw();
  /// The same mix, with one or two of its traits drawn anew.
  JobMix vary(JobMix mix);

 private:
  enum class Trait : std::uint8_t {
    kind,
    hosts,
    bytes,
    queue_pairs,
    rest,
    placement,

    guess,
    seed
  };

  template <typename Item>
  Item one_of(std::initializer_list<Item> items) {
    return items.begin()[random_() % items.size()];
  }
  void redraw(JobMix& mix, Job& job, Trait trait);

  std::mt19937_64 random_;
  std::size_t hosts_;
  std::vector<Guess> guesses_;
};

}  // namespace ibccsweep::tuning
