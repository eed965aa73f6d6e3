#pragma once

#include "cc/tuning_space.hpp"

namespace ibccsweep::tuning {

/// A way to run the fabric: one choice of CC, with or without a service level for storage.
struct Remedy {
  enum class Cc : std::uint8_t { today, off, tuned, against };

  Cc cc = Cc::today;
  Candidate candidate;      ///< for `tuned`
  std::size_t against = 0;  ///< the place of its file among those of `--against`
  bool moves_storage = false;

  static Remedy today() { return {}; }
  static Remedy off() { return {Cc::off}; }
  static Remedy tuned(Candidate candidate) { return {Cc::tuned, std::move(candidate)}; }
  [[nodiscard]] Remedy with_storage_moved() const { return {cc, candidate, against, true}; }

  /// Among remedies that are as good, the one with the lowest is recommended.
  [[nodiscard]] int size_of_change() const {
    return (moves_storage ? 2 : 0) + (cc == Cc::off ? 1 : 0) + (cc == Cc::tuned ? 4 : 0);
  }
  auto operator<=>(const Remedy&) const = default;
};

}  // namespace ibccsweep::tuning
