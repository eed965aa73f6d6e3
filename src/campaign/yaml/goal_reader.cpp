#include "campaign/yaml/readers.hpp"

namespace ibccsweep {
namespace {

Expression read_expression(const Yaml& yaml, const Scope& scope) {
  return yaml.check([&] { return Expression(yaml.text(), scope); });
}

std::vector<Expression> read_expressions(const std::optional<Yaml>& yaml, const Scope& scope) {
  std::vector<Expression> expressions;
  if (!yaml) return expressions;
  for (const Yaml& item : yaml->items()) expressions.push_back(read_expression(item, scope));
  return expressions;
}

Objective read_objective(const Yaml& yaml, const Scope& scope) {
  yaml.allow("maximize minimize subject_to");
  const bool maximize = yaml.find("maximize").has_value();
  if (maximize == yaml.find("minimize").has_value()) {
    yaml.fail("objective needs either maximize or minimize");
  }
  return {read_expression(yaml.at(maximize ? "maximize" : "minimize"), scope),
          maximize ? Direction::maximize : Direction::minimize,
          read_expressions(yaml.find("subject_to"), scope), scope};
}

}  // namespace

void read_goals(const Yaml& root, Campaign& campaign) {
  Scope scope = trial_scope(campaign);
  if (const auto objective = root.find("objective")) {
    campaign.goals.objective = read_objective(*objective, scope);
    scope.names.emplace_back("score");
  }
  campaign.goals.expectations = read_expressions(root.find("expect"), scope);
}

}  // namespace ibccsweep
