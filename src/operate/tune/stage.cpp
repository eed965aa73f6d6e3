#include "operate/tune/stage.hpp"

#include "operate/tune/subject.hpp"

namespace ibccsweep::tuning {
namespace {

std::string sweep_lines(const Stage& stage) {
  std::string text = "sweep:\n";
  Strings names;
  for (const auto& [name, all] : stage.space.axes) {
    Strings values = stage.candidates.empty() ? all : Strings();
    for (const Candidate& candidate : stage.candidates) {
      values.push_back(all.at(candidate.at(names.size())));
    }
    const bool are_maps = values.front().starts_with('{');
    text += are_maps ? fmt::format("  {}:\n    - {}\n", name, join(values, "\n    - "))
                     : fmt::format("  {}: [{}]\n", name, join(values, ", "));
    names.push_back(name);
  }
  return stage.candidates.empty() ? text
                                  : text + fmt::format("together: [{}]\n", join(names, ", "));
}

std::string objective_lines(const Stage& stage) {
  Strings victims;
  std::string constraints;
  for (const Scenario& scenario : stage.scenarios) {
    for (const Measure& measure : scenario.measures) {
      if (measure.kind == Measure::Kind::victim && scenario.assumption.empty()) {
        victims.push_back(measure.metric);
      }
      const bool is_rate = measure.direction() == Direction::maximize;
      constraints +=
          fmt::format("    - {0} {1} {2:.4g} * baseline_{0}\n", measure.metric,
                      is_rate ? ">=" : "<=", is_rate ? 1 - stage.tolerance : 1 + stage.tolerance);
    }
  }
  return fmt::format("objective:\n  maximize: {}\n  subject_to:\n{}",
                     victims.size() > 1
                         ? fmt::format("({}) / {}", join(victims, " + "), victims.size())
                         : victims.at(0),
                     constraints);
}

}  // namespace

std::string Stage::text() const {
  std::string text =
      fmt::format("# {}\nversion: 1\nname: {}\nsite: {}\n\nsettings: {{{}}}\n\n{}\n", comment, name,
                  yaml_text(site), space.settings, sweep_lines(*this));
  if (scenarios.empty()) return text + "workloads: [{name: nothing, command: ['true']}]\n";
  text += "workloads:\n";
  for (const Scenario& scenario : scenarios) {
    Strings descriptions;
    for (const Measure& measure : scenario.measures) descriptions.push_back(measure.description);
    if (!descriptions.empty()) {
      text += fmt::format("  # {}{}\n", join(descriptions, "; "),
                          scenario.assumption.empty() ? "" : "; with " + scenario.assumption);
    }
    text += fmt::format("  - name: {}\n    duration: 5s\n{}", scenario.name, scenario.keys);
  }
  return fmt::format("{}\nbaselines: [current{}]\n{}\n\n{}", text, tries_cc_off ? ", cc-off" : "",
                     schedule, objective_lines(*this));
}

Stage search_stage(const Suite& suite, TuningSpace space, std::string site, double tolerance,
                   unsigned budget) {
  return {
      .name = "search",
      .comment = "Looks for settings that free the victims of a hotspot, and slow nothing else.",
      .site = std::move(site),
      .space = std::move(space),
      .scenarios = suite.for_search(),
      .tolerance = tolerance,
      .schedule = fmt::format(
          "search: {{method: adaptive, budget: {}, confirm: 0, drop_early: true}}", budget)};
}

Stage guess_stage(Stage search) {
  search.name = "guesses";
  search.comment = "Tries the settings that the link rate and the number of senders suggest.";
  search.candidates = search.space.first_guesses;
  search.schedule = "search: {drop_early: true}";
  return search;
}

}  // namespace ibccsweep::tuning
