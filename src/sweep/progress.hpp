#pragma once

#include <cstdint>
#include <string>

#include "support/time.hpp"

namespace ibccsweep {

/// Counts trials off. On a terminal it keeps a bar with the time left below the log.
class Progress {
 public:
  Progress(std::uint64_t left, std::uint64_t total);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  void advance();

  /// The mean time of this run's trials; 0 before the first.
  [[nodiscard]] Seconds time_per_trial() const;
  /// `3/7, 12s left`
  [[nodiscard]] std::string text() const;

 private:
  void draw() const;

  std::uint64_t done_before_;
  std::uint64_t done_;
  std::uint64_t total_;
  bool visible_;
  Clock::time_point start_ = Clock::now();
  Clock::time_point latest_ = start_;
};

}  // namespace ibccsweep
