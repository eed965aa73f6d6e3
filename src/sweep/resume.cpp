#include "sweep/resume.hpp"

#include <set>

#include "support/pattern.hpp"

namespace ibccsweep {
namespace {

/// What changed, by what it takes to go on.
struct Changes {
  Strings additions;  ///< `--extend` takes them
  Strings readings;   ///< `reparse` takes them
  Strings others;
};

bool is_about_reading(const std::string& key) {
  static const Pattern keys(R"(^(expect$|objective\.|workloads\.\w+\.(metrics\.|parser\b)))");
  return keys.search(key).has_value();
}

bool is_addition(const std::string& key, const std::optional<std::string>& before,
                 const std::optional<std::string>& now) {
  static const Pattern timeouts(R"(^(workloads\.\w+|site\.subnet_manager)\.timeout$)");
  if (key == "search.baseline_every" || key.starts_with("search.confirm")) return true;
  if (key == "repeats" || (key == "search.budget" && before)) {
    return to_number(now.value_or("")) > to_number(before.value_or(""));
  }
  return key == "where" || timeouts.search(key) ||
         (!before && (key.starts_with("cct.") || key.starts_with("baselines.")));
}

/// Keys that decide whether a run may start, and not what it measures.
bool is_immaterial(const std::string& key) {
  return key == "site.fabric.shared" || key == "site.launcher.heartbeat";
}

/// The next window may well have another reservation or login host.
bool is_about_access(const std::string& key, const Campaign& campaign) {
  const bool slurm = campaign.site && campaign.site->launcher.kind == LauncherKind::slurm;
  return key.starts_with("site.launcher.via") || (slurm && key == "site.launcher.args");
}

std::string shown(const std::optional<std::string>& value) {
  constexpr std::size_t kLongest = 120;
  if (!value || value->empty()) return "nothing";
  return printable(value->substr(0, kLongest)) + (value->size() > kLongest ? "..." : "");
}

/// Of a template or a policy, only the first line that differs.
std::string describe_change(std::string key, std::optional<std::string> before,
                            std::optional<std::string> now) {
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

struct ChangedKey {
  std::string key;
  std::optional<std::string> before;
  std::optional<std::string> now;
};

std::vector<ChangedKey> changed_keys(const Definition& before, const Definition& now) {
  std::set<std::string> keys;
  for (const Definition* definition : {&before, &now}) {
    for (const auto& [key, value] : *definition) keys.insert(key);
  }
  std::vector<ChangedKey> changed;
  for (const std::string& key : keys) {
    ChangedKey entry{key, find_in(before, key), find_in(now, key)};
    if (entry.before != entry.now && !is_immaterial(key)) changed.push_back(std::move(entry));
  }
  return changed;
}

Changes compare(const Run& stored, const Campaign& campaign) {
  Changes changes;
  for (const auto& [key, before, now] : changed_keys(stored.definition, campaign.definition)) {
    Strings& kind = is_addition(key, before, now) || is_about_access(key, campaign)
                        ? changes.additions
                        : changes.others;
    (is_about_reading(key) ? changes.readings : kind).push_back(describe_change(key, before, now));
  }

  if (stored.definition.at("sweep") == campaign.definition.at("sweep")) {
    const auto [added, removed] = stored.space.change_to(campaign.sweep.space);
    if (!added.empty()) changes.additions.push_back("sweep: added " + join_some(added, 10));
    if (!removed.empty()) changes.others.push_back("sweep: removed " + join_some(removed, 10));
  }
  return changes;
}

[[noreturn]] void refuse(const Changes& changes, std::string_view advice) {
  Strings all;
  for (const Strings* kind : {&changes.others, &changes.readings, &changes.additions}) {
    all.insert(all.end(), kind->begin(), kind->end());
  }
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
  const Changes changes = compare(stored, campaign);
  if (!changes.others.empty()) {
    refuse(changes,
           "Undo that, or choose another directory. --extend takes only added values, budget, "
           "repeats and "
           "baselines, and another where, timeout, via or Slurm args.");
  }
  if (!changes.readings.empty()) {
    refuse(changes, "Run `ibccsweep reparse` first, so that all trials are read the same way.");
  }
  if (!changes.additions.empty() && !extend) {
    refuse(changes, "Pass --extend to add that to the results.");
  }
  campaign.sweep.space = stored.space.extended(campaign.sweep.space);
}

void require_admitted(const Results& results, const Grid& grid) {
  for (const Trial& trial : results.trials) {
    if (!trial.ran() || !trial.slot.point || grid.admits(*trial.slot.point)) continue;
    throw InputError("the campaign has changed: where now leaves out point {}, which has been run",
                     *trial.slot.point);
  }
}

Definition reinterpreted(const Run& stored, const Campaign& campaign) {
  Changes changes = compare(stored, campaign);
  // The site has no part in reading output, and need not be at hand.
  std::erase_if(changes.others, [](const std::string& change) {
    return change.starts_with("site.") || change.starts_with("base file.");
  });
  if (!changes.others.empty()) {
    refuse({.others = changes.others},
           "reparse takes changes to metrics, objective and expect only.");
  }

  Definition definition = stored.definition;
  std::erase_if(definition, [](const auto& entry) { return is_about_reading(entry.first); });
  for (const auto& entry : campaign.definition) {
    if (is_about_reading(entry.first)) definition.insert(entry);
  }
  return definition;
}

Strings differences_between(const Run& first, const Run& second) {
  Strings differences;
  for (const auto& [key, before, now] : changed_keys(first.definition, second.definition)) {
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
  facts["mechanism"] = campaign.mechanism->identity.name;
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
          .is_simulated = campaign.simulates()};
}

}  // namespace ibccsweep
