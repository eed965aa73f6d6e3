#include "cc/dcqcn/parts.hpp"
#include "cc/dcqcn/policy_file.hpp"

namespace ibccsweep::dcqcn {

CampaignRules::PointCheck rules_between_parameters(const SweepPlan& plan) {
  auto ranges = PolicyFile(make_source("the base policy", plan.basis.policy)).marking_ranges();
  if (ranges.empty()) {
    ranges.emplace_back(Settings().get("profile1_min"), Settings().get("profile1_max"));
  }
  const auto blamed = [&](const char* first, const char* second) {
    return plan.places.contains(first) ? first : second;
  };
  const bool sets_range = plan.places.contains("mark_min") || plan.places.contains("mark_max");
  const auto advice = [&](const char* first, const char* second, const char* relation) {
    return plan.space.find(first) != nullptr && plan.space.find(second) != nullptr
               ? fmt::format("; to leave such points out, add `where: {} {} {}`", first, relation,
                             second)
               : "";
  };

  return [=, range = blamed("mark_min", "mark_max"), rate = blamed("rpg_min_rate", "rpg_max_rate"),
          mode = blamed("mode", "mark_max"), range_advice = advice("mark_min", "mark_max", "<"),
          rate_advice = advice("rpg_min_rate", "rpg_max_rate", "<=")](
             const Lookup& lookup) -> std::optional<CampaignRules::Conflict> {
    const auto number = [&](const char* name) { return lookup(name).value_or(Value()).number; };
    for (const auto& [own_least, own_most] : ranges) {
      const double least = number("mark_min").value_or(own_least.value_or(0));
      const double most = number("mark_max").value_or(own_most.value_or(~0U));
      if (sets_range && least >= most) {
        return {{range, fmt::format("mark_min {} must be below mark_max {}{}", least, most,
                                    range_advice)}};
      }
      if (number("mode") == 1 && most > 100) {
        return {{mode,
                 fmt::format("under mode 1, mark_max is a percentage, so it cannot be {}", most)}};
      }
    }
    if (const double least = number("rpg_min_rate").value_or(0),
        most = number("rpg_max_rate").value_or(0);
        most > 0 && least > most) {
      return {{rate, fmt::format("rpg_min_rate {} must not be above rpg_max_rate {}{}", least, most,
                                 rate_advice)}};
    }
    return std::nullopt;
  };
}

Strings find_doubtful_settings(const SweepPlan& plan,
                               std::span<const CampaignRules::UsedLevel> /*used*/) {
  Strings found;
  const auto warn_if_always = [&](const std::string& name, double number, std::string_view why) {
    if (plan.fixed.contains(name)) {
      plan.warn_if(found, name, [&](const Value& value) { return value.number == number; }, why);
    }
  };
  warn_if_always("enable", 0, "keeps switches from marking, so no other parameter has any effect");
  warn_if_always("enable_notify", 0,
                 "keeps receivers from answering marks, so no sender slows down");
  warn_if_always("enable_react", 0, "keeps senders from slowing down");
  if (contains(plan.parameter_names(), "mode")) {
    plan.warn_if(
        found, "mode", [](const Value& mode) { return mode.number == 1; },
        "is ruled out by NVIDIA's notes for Quantum and Quantum-2 switches; use mode 0");
  }
  return found;
}

void refuse_settings_of_ppcc_adapters(const SweepPlan& plan) {
  if (plan.basis.policy.empty()) return;
  const auto gaps = PolicyFile(plan.policy_file).gaps();
  const auto ppcc = std::ranges::find(gaps, true, &Gap::rules_out_model);
  if (ppcc == gaps.end()) return;
  for (const Field& field : fields()) {
    if (is_on_switch(field.holder) || !plan.places.contains(field.name)) continue;
    throw InputError(
        plan.place(field.name),
        fmt::format("{} So {} may have no effect. Take the algorithm out of the policy, or sweep "
                    "it by a template of your own (`ibccsweep init nvidia`).",
                    ppcc->sentence, field.name));
  }
}

}  // namespace ibccsweep::dcqcn
