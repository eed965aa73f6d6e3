#include "campaign/goals.hpp"

#include <algorithm>

#include "campaign/campaign.hpp"
#include "cc/registry/registry.hpp"

namespace ibccsweep {
namespace {

Strings collect_metrics(const Campaign& campaign) {
  // These names are known on every kind of fabric, so that one campaign serves all three kinds.
  // They are NULL where the fabric has no counters.
  Strings metrics(fabric_metric::kAll.begin(), fabric_metric::kAll.end());
  for (const Workload& workload : campaign.workloads) {
    Strings names = workload.metric_names(true);
    // A parser's names are not known yet, so the one that nearly all of them give stands in.
    if (workload.parser != nullptr && !workload.has_flows()) {
      names.push_back(workload.name + "_gbps");
    }
    for (const std::string& name : names) {
      const bool reserved = name.starts_with(kBaselinePrefix) || name.starts_with(kOptionPrefix) ||
                            name.starts_with(kVariablePrefix) || find_parameter(name);
      if (reserved || contains(metrics, name)) {
        throw InputError(
            workload.where,
            fmt::format("the metric's name {} collides with {}; rename the workload", name,
                        reserved ? "a parameter's or a baseline's" : "another metric's"));
      }
      metrics.push_back(name);
    }
  }
  return metrics;
}

/// Each name that a metric has without its workload, with all the metrics that share it.
std::map<std::string, Strings> short_names(const Campaign& campaign) {
  std::map<std::string, Strings> meanings;
  for (const Workload& workload : campaign.workloads) {
    if (workload.groups.empty()) continue;
    for (const std::string& name : workload.metric_names(true)) {
      meanings[name.substr(workload.name.size() + 1)].push_back(name);
    }
  }
  return meanings;
}

std::map<std::size_t, Expression> margins_of(const std::vector<Expression>& constraints,
                                             const Scope& scope) {
  static const Pattern comparison(R"(^([^<>=!']+)([<>])=?([^<>=!']+)$)");
  static const Pattern logic(R"((?i)\b(and|or|not|case|is|in|between|iif)\b)");
  std::map<std::size_t, Expression> margins;
  for (std::size_t i = 0; i < constraints.size(); ++i) {
    const auto parts = comparison.search(constraints[i].source());
    if (!parts || logic.search(parts->at(0)) ||
        std::ranges::count(parts->at(1), '(') != std::ranges::count(parts->at(1), ')')) {
      continue;
    }
    const bool is_floor = parts->at(2) == ">";
    // Each side ends its line, since it may end in a comment.
    margins.try_emplace(i,
                        fmt::format("(({0}\n) - ({1}\n)) / max(abs({0}\n), abs({1}\n), 1e-300)",
                                    parts->at(is_floor ? 1 : 3), parts->at(is_floor ? 3 : 1)),
                        scope);
  }
  return margins;
}

}  // namespace

Scope trial_scope(Campaign& campaign) {
  Strings metrics = collect_metrics(campaign);
  auto meanings = short_names(campaign);
  for (const auto& [alias, full] : meanings) {
    if (full.size() > 1 || contains(metrics, alias)) continue;
    campaign.goals.aliases.emplace(alias, full.front());
  }
  for (const auto& [alias, full] : campaign.goals.aliases) metrics.push_back(alias);

  Scope scope{campaign.sweep.parameter_names()};
  scope.names.insert(scope.names.end(),
                     {"trial", "point", "baseline", "repeat", "fabric", "verified"});
  for (const std::string& metric : metrics) {
    scope.names.push_back(metric);
    if (!campaign.schedule.baselines.empty()) {
      scope.names.push_back(std::string(kBaselinePrefix) + metric);
    }
  }
  scope.also_accepts = [&campaign, meanings = std::move(meanings)](std::string_view name) {
    if (name.starts_with(kBaselinePrefix)) {
      if (campaign.schedule.baselines.empty()) {
        throw InputError("{} needs a baseline, but the campaign's baselines list is empty", name);
      }
      name.remove_prefix(kBaselinePrefix.size());
    }
    if (const auto full = find_in(meanings, std::string(name))) {
      throw InputError("{} is ambiguous, because several workloads have it; write {}", name,
                       join(*full, " or "));
    }
    return std::ranges::any_of(campaign.workloads, [&](const Workload& workload) {
      return workload.parser != nullptr && !workload.has_flows() &&
             name.starts_with(workload.name + '_');
    });
  };
  return scope;
}

Objective::Objective(Expression its_score, Direction its_direction,
                     std::vector<Expression> its_constraints, const Scope& scope)
    : score(std::move(its_score)),
      direction(its_direction),
      constraints(std::move(its_constraints)),
      margins(margins_of(constraints, scope)) {}

bool Goals::uses(const std::function<bool(const std::string&)>& is_wanted) const {
  const auto has_one = [&](const Expression& expression) {
    return std::ranges::any_of(expression.names(), is_wanted);
  };
  return std::ranges::any_of(expectations, has_one) ||
         (objective &&
          (has_one(objective->score) || std::ranges::any_of(objective->constraints, has_one)));
}

bool Goals::uses_baseline() const {
  return uses([](const std::string& name) { return name.starts_with(kBaselinePrefix); });
}

}  // namespace ibccsweep
