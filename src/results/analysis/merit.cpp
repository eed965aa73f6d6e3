#include "results/analysis/merit.hpp"

#include "results/analysis/statistics.hpp"

namespace ibccsweep {

std::vector<double> numbers_of(std::span<const Trial* const> trials, const std::string& name) {
  std::vector<double> numbers;
  numbers.reserve(trials.size());
  const bool is_score = name == "score";  // `find` would also format each score as text.
  for (const Trial* trial : trials) {
    const auto number = is_score ? trial->score : trial->find(name, {}).value_or(Value()).number;
    if (number) numbers.push_back(*number);
  }
  return numbers;
}

Merit Merit::of(std::span<const Trial* const> trials, Direction direction,
                const std::string& name) {
  int balance = 0;
  for (const Trial* trial : trials) {
    if (trial->status == Status::ok) balance += trial->violations.empty() ? 1 : -1;
  }
  Merit merit{.feasible = balance > 0};
  if (auto numbers = numbers_of(trials, name); !numbers.empty()) {
    merit.value = direction * Summary(std::move(numbers)).mean;
  }
  return merit;
}

}  // namespace ibccsweep
