#include "sweep/resume.hpp"

#include "sweep/definition_change.hpp"

namespace ibccsweep {
namespace {

/// The descriptions of what has changed, by remedy. The gravest remedy comes first.
using Changes = std::map<Remedy, Strings, std::greater<>>;

std::string shown(const std::optional<std::string>& value) {
  constexpr std::size_t kLongest = 120;
  if (!value || value->empty()) return "nothing";
  return printable(value->substr(0, kLongest)) + (value->size() > kLongest ? "..." : "");
}

/// For a template or a policy, only the first line that differs is shown.
std::string describe_change(DefinitionChange change) {
  auto& [key, before, now] = change;
  if (before && now && (key.starts_with(kTemplatePrefix) || key == kBasePolicyKey)) {
    const std::string_view old = *before;
    const std::string_view same(old.begin(), std::ranges::mismatch(old, *now).in1);
    const std::size_t start = same.rfind('\n') + 1;
    key += fmt::format(", line {}", std::ranges::count(same, '\n') + 1);
    for (std::string* text : {&*before, &*now}) {
      *text = text->substr(start, text->find('\n', start) - start);
    }
  }
  return fmt::format("{}: was {}, now {}", key, shown(before), shown(now));
}

Changes compare(const Run& stored, const Campaign& campaign,
                const std::vector<DefinitionChange>& keys) {
  const auto launcher = campaign.site ? std::optional(campaign.site->launcher.kind) : std::nullopt;
  Changes changes;
  for (const DefinitionChange& key : keys) {
    changes[key.remedy(launcher)].push_back(describe_change(key));
  }
  if (stored.definition.at("sweep") == campaign.definition.at("sweep")) {
    const auto [added, removed] = stored.space.change_to(campaign.sweep.space);
    if (!added.empty()) changes[Remedy::extend].push_back("sweep: added " + join_some(added, 10));
    if (!removed.empty()) {
      changes[Remedy::new_directory].push_back("sweep: removed " + join_some(removed, 10));
    }
  }
  return changes;
}

[[noreturn]] void refuse(const Changes& changes, std::string_view advice) {
  Strings all;
  for (const auto& [remedy, texts] : changes) all.insert(all.end(), texts.begin(), texts.end());
  throw InputError("the campaign has changed since these results were made:\n  {}\n{}",
                   join_some(all, 20, "\n  "), advice);
}

std::vector<Occupation> occupations_of(const Campaign& campaign) {
  std::vector<Occupation> occupations;
  for (const Workload& workload : campaign.workloads) {
    Strings hosts;
    if (workload.has_flows() || workload.is_launched()) hosts = campaign.hosts_of(workload);
    if (hosts.empty()) hosts = {host_name()};
    occupations.push_back({workload.name, std::move(hosts), workload.alongside.value_or("")});
  }
  return occupations;
}

Definition cc_options_in(const ConfigFile& base) {
  Definition options;
  for (const auto& [key, value] : base.options()) {
    if (is_cc_option(key)) options[key] = value;
  }
  return options;
}

}  // namespace

void continue_from(const Run& stored, bool extend, Campaign& campaign) {
  const Changes changes =
      compare(stored, campaign, definition_changes(stored.definition, campaign.definition));
  if (changes.contains(Remedy::new_directory)) {
    refuse(changes,
           "Undo those changes, or choose another directory. --extend can only add values, budget, "
           "repeats and baselines, or change `where`, a `timeout`, `via` or Slurm's `args`.");
  }
  if (changes.contains(Remedy::reparse)) {
    refuse(changes, "Run `ibccsweep reparse` first, so that all trials are read the same way.");
  }
  if (changes.contains(Remedy::extend) && !extend) {
    refuse(changes, "Pass --extend to keep the stored trials and add the new ones to them.");
  }
  campaign.sweep.space = stored.space.extended(campaign.sweep.space);
}

void require_same_model(const Results& results) {
  for (const Run& run : results.runs) {
    if (!run.is_simulated() || run.model_version == kModelVersion) continue;
    throw InputError(
        "these results were simulated by version {} of the model, and this ibccsweep has version "
        "{}, "
        "whose figures differ. They still open, but new trials need another directory.",
        run.model_version, kModelVersion);
  }
}

void require_admitted(const Results& results, const Grid& grid) {
  for (const Trial& trial : results.trials) {
    if (!trial.ran() || !trial.slot.point || grid.admits(*trial.slot.point)) continue;
    throw InputError(
        "the campaign has changed: where now leaves out point {}, which has been run; undo that "
        "change to `where`, or choose another directory",
        *trial.slot.point);
  }
}

Definition reinterpreted(const Run& stored, const Campaign& campaign) {
  auto keys = definition_changes(stored.definition, campaign.definition);
  // The site has no part in reading output, and need not be at hand.
  std::erase_if(keys, std::mem_fn(&DefinitionChange::is_of_site));
  if (const auto others = find_in(compare(stored, campaign, keys), Remedy::new_directory)) {
    refuse({{Remedy::new_directory, *others}},
           "reparse takes changes to metrics, objective and expect only. Undo the other changes "
           "first.");
  }
  Definition definition = stored.definition;
  for (const DefinitionChange& change : keys) {
    if (change.remedy() != Remedy::reparse) continue;
    definition.erase(change.key);
    if (change.now) definition[change.key] = *change.now;
  }
  return definition;
}

Strings differences_between(const Run& first, const Run& second) {
  Strings differences;
  for (const auto& [key, before, now] : definition_changes(first.definition, second.definition)) {
    differences.push_back(fmt::format("{}: {}, and {}", key, shown(before), shown(now)));
  }
  const auto values_of = [](const Space& space) {
    std::vector<std::vector<Value>> values;
    for (const Axis& axis : space.axes()) values.push_back(axis.values);
    return std::pair(values, space.earlier_shapes());
  };
  if (values_of(first.space) != values_of(second.space)) {
    differences.emplace_back("sweep: the axes have other values, or got them in another order");
  }
  return differences;
}

Run describe_run(const Campaign& campaign, std::uint64_t planned_trials, Facts facts) {
  facts.merge(facts_of_this_moment());
  if (campaign.sweep.base_path) facts["base_file"] = absolute(*campaign.sweep.base_path);
  facts["mechanism"] = campaign.mechanism->name;
  facts["campaign_file"] = absolute(campaign.source->path());
  const Redactor redact = campaign.sweep.base.redactor();
  return {.name = campaign.name,
          .facts = std::move(facts),
          .campaign_text = redact(campaign.source->text()),
          .site_text = campaign.site_source ? redact(campaign.site_source->text()) : "",
          .definition = campaign.definition,
          .space = campaign.sweep.space,
          .fixed = campaign.sweep.fixed,
          .metrics = campaign.metric_names(),
          .aliases = campaign.goals.aliases,
          .planned_trials = planned_trials,
          .unsharded_trials = planned_trials,
          .direction = campaign.goals.direction(),
          .occupations = occupations_of(campaign),
          .base_cc = cc_options_in(campaign.sweep.base),
          .model_version = campaign.simulates() ? kModelVersion : 0};
}

}  // namespace ibccsweep
