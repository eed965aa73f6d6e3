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

/// Reads a number of leaders, or a map with `leaders` and `repeats`.
Search::Confirmation read_confirmation(const Yaml& yaml) {
  if (!yaml.is_map()) return {yaml.small_integer(0, 1000), 3};
  yaml.allow("leaders repeats");
  return {yaml.at("leaders").small_integer(0, 1000), yaml.at("repeats").small_integer(2, 1000)};
}

Search read_search(const Yaml& yaml, bool has_objective) {
  yaml.allow("method budget seed confirm baseline_every drop_early contenders");
  Search search;
  if (const auto drop = yaml.find("drop_early")) {
    search.drops_early = drop->flag();
    if (drop->flag() && !has_objective) {
      drop->fail_at_key("drop_early needs an objective, to tell which points cannot win");
    }
  }
  if (const auto count = yaml.find("contenders")) {
    search.contenders = count->integer(1, 1'000'000'000);
  }
  if (const auto confirm = yaml.find("confirm")) {
    if (!has_objective) {
      confirm->fail_at_key("confirm needs an objective, to tell which points lead");
    }
    search.confirm = read_confirmation(*confirm);
  }
  if (const auto spacing = yaml.find("baseline_every")) {
    search.baseline_every = spacing->integer(0, Space::kMaxPoints);
  }
  if (const auto method = yaml.find("method")) search.method = method->choice(kSearchMethods);
  if (const auto seed = yaml.find("seed")) search.seed = seed->integer(0, ~0ULL);
  if (search.method != SearchMethod::grid || yaml.find("budget")) {
    search.budget = yaml.at("budget").integer(1, Space::kMaxPoints);
  }
  if (search.method == SearchMethod::adaptive && !has_objective) {
    yaml.fail("an adaptive search needs an objective, to choose its next point by");
  }
  return search;
}

std::vector<Baseline> read_baselines(const Yaml& yaml) {
  std::vector<Baseline> baselines;
  for (const Yaml& item : yaml.items()) {
    if (contains(baselines, item.choice(kBaselines))) item.fail("this baseline is listed twice");
    baselines.push_back(item.choice(kBaselines));
  }
  return baselines;
}

}  // namespace

void read_goals(const Yaml& root, Campaign& campaign) {
  SchedulePlan& plan = campaign.schedule;
  if (const auto repeats = root.find("repeats")) {
    plan.repeats = repeats->small_integer(1, 1'000'000);
  }
  if (const auto baselines = root.find("baselines")) plan.baselines = read_baselines(*baselines);
  if (const auto search = root.find("search")) {
    plan.search = read_search(*search, root.find("objective").has_value());
  }

  Scope scope = trial_scope(campaign);
  if (const auto objective = root.find("objective")) {
    campaign.goals.objective = read_objective(*objective, scope);
    scope.names.emplace_back("score");
  }
  campaign.goals.expectations = read_expressions(root.find("expect"), scope);
}

}  // namespace ibccsweep
