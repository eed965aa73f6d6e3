#pragma once

#include <map>
#include <random>

#include "operate/tune/appraiser.hpp"

namespace ibccsweep::tuning {

/// A candidate with a few of its values moved some steps. With `other`, half come from there.
Candidate descendant(const TuningSpace& space, Candidate parent, const Candidate* other,
                     std::mt19937_64& random);

/// Looks for the CC settings with the greatest gain and no loss, by varying the best ones so far.
///
/// A candidate's score is the logarithm of its gain, less a penalty for each loss. Its scenarios
/// are tried one by one, and it is dropped as soon as it cannot be among the best any more.
class SettingsSearch {
 public:
  struct Rating {
    Candidate candidate;
    double score = 0;  ///< If it was dropped, this is the most that it could have reached.
    double factor = 1;
    double worst_loss = 0;
    std::size_t scenarios = 0;  ///< how many it has been tried in
  };

  SettingsSearch(const TuningSpace& space, const Appraiser& appraiser,
                 std::vector<Candidate> first_guesses, std::uint64_t seed = 1);

  /// Tries one more batch of new candidates.
  void step();
  [[nodiscard]] std::size_t trials() const { return trials_; }

  /// The appraiser now judges some scenario otherwise, so the leaders have to be rated again.
  void forget_scores() {
    for (auto& [candidate, rating] : ratings_) rating.scenarios = 0;
  }

  /// Those that were tried in all of the appraiser's scenarios, the highest score first.
  std::vector<Rating> leaders();

 private:
  /// How a scenario has treated the candidates so far.
  struct Record {
    double best_term = 0;
    double shortfall = 0;  ///< by how much recent candidates fell short of that
  };

  [[nodiscard]] bool is_whole(const Rating& rating) const {
    return rating.scenarios == appraiser_.scenarios().size();
  }
  [[nodiscard]] double score_to_beat() const;
  Candidate next_candidate(const std::vector<Rating>& parents);
  void rate(const std::vector<Candidate>& candidates);

  const TuningSpace& space_;
  const Appraiser& appraiser_;
  std::vector<Candidate> untried_;
  std::mt19937_64 random_;
  std::map<Candidate, Rating> ratings_;
  std::vector<Record> records_;  ///< by scenario
  std::size_t trials_ = 0;
};

}  // namespace ibccsweep::tuning
