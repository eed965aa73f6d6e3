#include "campaign/goals.hpp"

#include <algorithm>

namespace ibccsweep {

bool Goals::uses_baseline() const {
  const auto uses = [](const Expression& expression) {
    return std::ranges::any_of(expression.names(), [](const std::string& used) {
      return used.starts_with(kBaselinePrefix);
    });
  };
  return std::ranges::any_of(expectations, uses) ||
         (objective &&
          (uses(objective->score) || std::ranges::any_of(objective->constraints, uses)));
}

}  // namespace ibccsweep
