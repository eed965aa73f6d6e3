#pragma once

#include <random>

#include "operate/tune/appraiser.hpp"

namespace ibccsweep::tuning {

/// Chooses `count` of `pool` that differ widely. The first of the pool is always among them.
std::vector<Candidate> spread_out(const TuningSpace& space, const std::vector<Candidate>& pool,
                                  std::size_t count);

/// Chooses the CC settings to measure next. It expects of each what the model foretells, as far as
/// the model has proved right, and learns the rest from the measurements by a Gaussian process.
class SiteSearch {
 public:
  using Foretell = std::function<Appraisal(const Candidate&)>;

  SiteSearch(const TuningSpace& space, Foretell foretell, std::uint64_t seed = 1)
      : space_(space), foretell_(std::move(foretell)), random_(seed) {}

  /// `is_unseen` says that the model was not fitted to this measurement.
  void observe(const Appraisal& measured, bool is_unseen);

  /// From 0 to 1. It goes by the unseen measurements, once there are any.
  [[nodiscard]] double trust() const;
  /// Chooses among `hints`, and variations of the best that have been measured.
  std::vector<Candidate> next_batch(std::vector<Candidate> hints);
  /// The measured candidates, the best first.
  [[nodiscard]] std::vector<Candidate> ranked() const;

 private:
  struct Measured {
    Appraisal on_site;
    Appraisal in_model;
    bool is_unseen = false;
  };

  const TuningSpace& space_;
  Foretell foretell_;
  std::mt19937_64 random_;
  std::vector<Measured> measured_;
};

}  // namespace ibccsweep::tuning
