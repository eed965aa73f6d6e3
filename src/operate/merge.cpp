#include "operate/merge.hpp"

#include <set>

#include "results/index/index.hpp"
#include "support/signals.hpp"
#include "sweep/resume.hpp"

namespace ibccsweep {
namespace {

struct Part {
  Path directory;
  Results results;
};

/// The same campaign and site give emulated trials within `emulate`, and real ones outside it.
void require_one_fabric(const std::vector<Part>& parts) {
  std::map<FabricKind, Path> holders;
  for (const auto& [directory, results] : parts) {
    if (!results.trials.empty()) holders.emplace(results.trials.front().fabric, directory);
  }
  if (holders.size() < 2) return;
  throw InputError("{} holds {} trials, and {} {} ones, so they cannot be joined",
                   holders.begin()->second.string(), kFabricKinds[holders.begin()->first],
                   holders.rbegin()->second.string(), kFabricKinds[holders.rbegin()->first]);
}

void require_one_model(const Part& first, const Part& other) {
  const unsigned one = first.results.latest().model_version;
  const unsigned another = other.results.latest().model_version;
  if (one == 0 || another == 0 || one == another) return;
  throw InputError(
      "{} was simulated by version {} of the model, and {} by version {}. Their figures differ, so "
      "they cannot be joined; run the older one again in a new directory.",
      first.directory.string(), one, other.directory.string(), another);
}

std::vector<Part> read_parts(const std::vector<Path>& sources) {
  std::vector<Part> parts;
  for (std::set<Path> seen; const Path& source : sources) {
    Part part{source, read_results(source)};
    if (!seen.insert(canonical(source)).second) {
      throw InputError("{} is named twice", source.string());
    }
    if (!parts.empty()) require_one_model(parts.front(), part);
    const Strings differences =
        parts.empty() ? Strings()
                      : differences_between(parts.front().results.latest(), part.results.latest());
    if (!differences.empty()) {
      throw InputError("{} and {} are not of the same campaign:\n  {}", sources.front().string(),
                       source.string(), join_some(differences, 10, "\n  "));
    }
    parts.push_back(std::move(part));
  }
  require_one_fabric(parts);
  return parts;
}

/// Every shard has the baselines, and the model gives each the same numbers. Such twins are left
/// out, and so is an attempt that would hide a better one as the last at its slot.
bool adds_nothing(const Trial& trial, const std::map<std::string, const Trial*>& earlier) {
  const auto other = find_in(earlier, trial.slot.key());
  if (!other) return false;
  const Trial& twin = **other;
  return (twin.status == Status::ok && trial.status != Status::ok) ||
         (twin.status == trial.status && twin.reason == trial.reason &&
          twin.metrics == trial.metrics);
}

Results join_parts(const std::vector<Part>& parts, const Path& draft) {
  Results joined;
  std::map<std::string, const Trial*> earlier;
  for (const auto& [directory, results] : parts) {
    const std::size_t runs_before = joined.runs.size();
    joined.runs.insert(joined.runs.end(), results.runs.begin(), results.runs.end());
    for (const Trial& trial : results.trials) {
      throw_if_interrupted();
      if (adds_nothing(trial, earlier)) continue;
      Trial& copy = joined.trials.emplace_back(trial);
      copy.number = joined.trials.size();
      copy.run += runs_before;
      if (!exists(directory / trial.directory())) continue;
      using Options = std::filesystem::copy_options;
      std::filesystem::copy(directory / trial.directory(), draft / copy.directory(),
                            Options::recursive | Options::copy_symlinks);
    }
    for (const auto& [key, trial] : results.last_attempts()) {
      if (!adds_nothing(*trial, earlier)) earlier[key] = trial;
    }
  }
  return joined;
}

Run record_of_merge(const std::vector<Part>& parts) {
  Run run = parts.front().results.latest();
  Strings names;
  for (const Part& part : parts) {
    names.push_back(absolute(part.directory));
    run.unsharded_trials = std::max(run.unsharded_trials, part.results.latest().unsharded_trials);
  }
  run.planned_trials = run.unsharded_trials;
  run.facts.erase("shard");
  for (const auto& [name, value] : facts_of_this_moment()) run.facts[name] = value;
  run.facts["action"] = "merge";
  run.facts["sources"] = join(names, "\n");
  return run;
}

}  // namespace

Results merge(const std::vector<Path>& sources, const Path& destination) {
  const std::vector<Part> parts = read_parts(sources);
  return create_results(destination, [&](const Path& draft) {
    Results joined = join_parts(parts, draft);
    // Runs that chose their own points may together have more than any of them planned.
    std::uint64_t& planned = joined.runs.emplace_back(record_of_merge(parts)).planned_trials;
    planned = std::max<std::uint64_t>(planned, joined.last_attempts().size());
    return joined;
  });
}

}  // namespace ibccsweep
