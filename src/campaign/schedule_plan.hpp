#pragma once

#include "campaign/slot.hpp"
#include "support/sql/expression.hpp"

namespace ibccsweep {

enum class SearchMethod : std::uint8_t { grid, random, adaptive };

inline constexpr Choices<SearchMethod, 3> kSearchMethods{{"grid", "random", "adaptive"}};

/// A campaign's `search`, as it is written.
struct Search {
  SearchMethod method = SearchMethod::grid;
  std::optional<std::uint64_t> budget;
  std::uint64_t seed = 1;

  struct Confirmation {
    unsigned leaders = 0;
    unsigned rounds = 0;
  };
  std::optional<Confirmation> confirm;
  std::optional<std::uint64_t> baseline_every;
  bool drops_early =
      false;  ///< a trial ends after the workload that shows that its point cannot win
};

/// What a campaign says about which trials to run.
struct SchedulePlan {
  std::optional<Expression> where;
  unsigned repeats = 1;
  std::vector<Baseline> baselines{Baseline::cc_off};
  Search search;
};

}  // namespace ibccsweep
