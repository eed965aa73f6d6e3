#include "sweep/search/search_strategy.hpp"

#include "sweep/search/grid_search.hpp"
#include "sweep/search/point_search.hpp"

namespace ibccsweep {

std::unique_ptr<SearchStrategy> SearchStrategy::make(const Inputs& inputs) {
  const SearchMethod method = inputs.grid.budget().method;
  if (method == SearchMethod::random) return std::make_unique<RandomSearch>(inputs);
  if (method == SearchMethod::adaptive) return std::make_unique<AdaptiveSearch>(inputs);
  return std::make_unique<GridSearch>(inputs);
}

}  // namespace ibccsweep
