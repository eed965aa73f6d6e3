#include "sweep/definition_change.hpp"

namespace ibccsweep {
namespace {

/// Gives the remedy for a change to the key `path`, or to any key below it.
struct ChangeRule {
  enum class When : std::uint8_t { always, raised, added, under_slurm };

  std::string_view path;  ///< A `*` stands for the name of any workload.
  Remedy remedy = Remedy::new_directory;
  When when = When::always;

  [[nodiscard]] bool applies_to(const DefinitionChange& change,
                                std::optional<LauncherKind> launcher) const {
    const auto parts = split(path, '.');
    const auto matches = [](auto part, auto word) { return part == "*" || part == word; };
    if (std::ranges::mismatch(parts, split(change.key, '.'), matches).in1 != parts.end()) {
      return false;
    }
    if (when == When::raised) {
      return change.before && to_number(change.now.value_or("")) > to_number(*change.before);
    }
    if (when == When::added) return !change.before;
    return when == When::always || launcher == LauncherKind::slurm;
  }
};

/// A change that no rule applies to needs a new directory.
constexpr auto kChangeRules = std::to_array<ChangeRule>({
    {"site.fabric.shared", Remedy::none_needed},
    {"site.launcher.heartbeat", Remedy::none_needed},
    {"expect", Remedy::reparse},
    {"objective", Remedy::reparse},
    {"workloads.*.metrics", Remedy::reparse},
    {"workloads.*.parser", Remedy::reparse},
    {"repeats", Remedy::extend, ChangeRule::When::raised},
    {"search.budget", Remedy::extend, ChangeRule::When::raised},
    {"search.baseline_every", Remedy::extend},
    {"search.confirm", Remedy::extend},
    {"baselines", Remedy::extend, ChangeRule::When::added},
    {"cct", Remedy::extend, ChangeRule::When::added},
    {"where", Remedy::extend},
    {"workloads.*.timeout", Remedy::extend},
    {"site.subnet_manager.timeout", Remedy::extend},
    // The next maintenance window may well have another login host or reservation.
    {"site.launcher.via", Remedy::extend},
    {"site.launcher.args", Remedy::extend, ChangeRule::When::under_slurm},
});

}  // namespace

Remedy DefinitionChange::remedy(std::optional<LauncherKind> launcher) const {
  for (const ChangeRule& rule : kChangeRules) {
    if (rule.applies_to(*this, launcher)) return rule.remedy;
  }
  return Remedy::new_directory;
}

std::vector<DefinitionChange> definition_changes(const Definition& before, const Definition& now) {
  Definition both = before;
  both.insert(now.begin(), now.end());
  std::vector<DefinitionChange> changes;
  for (const auto& [key, value] : both) {
    const DefinitionChange change{key, find_in(before, key), find_in(now, key)};
    if (change.before != change.now && change.remedy() != Remedy::none_needed) {
      changes.push_back(change);
    }
  }
  return changes;
}

}  // namespace ibccsweep
