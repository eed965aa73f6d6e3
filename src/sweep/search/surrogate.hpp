#pragma once

#include <memory>
#include <span>
#include <vector>

#include "sweep/search/features.hpp"

namespace ibccsweep {

/// A Gaussian process with a Matérn 3/2 kernel, a length scale for each feature, and noise.
///
/// Part of the kernel sees only the first feature and one other at a time. So what a value did in
/// one corner of the space also informs the predictions everywhere else.
class Surrogate {
 public:
  struct Belief {
    double mean = 0;
    double deviation = 0;  ///< of the true value, without the noise
  };

  explicit Surrogate(std::size_t features);
  Surrogate(Surrogate&& other) noexcept;
  Surrogate& operator=(Surrogate&& other) noexcept;
  ~Surrogate();

  [[nodiscard]] std::size_t features() const;

  /// Moves the length scales and the noise some steps towards the most probable ones.
  void tune(std::span<const Features> places, std::span<const double> values, int steps);
  /// There must be at least one value.
  void fit(std::span<const Features> places, std::span<const double> values);
  [[nodiscard]] std::vector<Belief> predict(std::span<const Features> places) const;

 private:
  struct State;  // keeps Eigen within one file
  std::unique_ptr<State> state_;
};

}  // namespace ibccsweep
