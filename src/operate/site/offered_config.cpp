#include "operate/site/offered_config.hpp"

#include "cc/registry/registry.hpp"
#include "operate/winner_config.hpp"
#include "results/index/index.hpp"

namespace ibccsweep {
namespace {

ConfigFile read_whole_config(const Path& path) {
  if (is_directory(path)) {
    throw InputError(
        "{0} is a directory; name a config, such as the {0}/tuned.conf that `tune` writes",
        path.string());
  }
  ConfigFile config(load_source(path));
  if (config.is_something_else()) throw InputError("{} is not an opensm.conf", path.string());
  if (Provenance::in(config.bytes()).is_cut_off) {
    throw InputError(
        "{} is cut off: it lacks the last of the `# ibccsweep` comments that were written at its "
        "end; copy it again",
        path.string());
  }
  return config;
}

/// A trial's config has no provenance comments, so its origin comes from the results around it.
Provenance origin_of(const ConfigFile& config) {
  const Path trials = absolute(config.path()).lexically_normal().parent_path().parent_path();
  if (trials.filename() != "trials" || !has_results(trials.parent_path())) {
    return Provenance::in(config.bytes());
  }
  return {.numbers =
              provenance_of(read_results(trials.parent_path()), trials.parent_path()).numbers};
}

}  // namespace

OfferedConfig::OfferedConfig(const Path& path, const Mechanism& otherwise)
    : config_(read_whole_config(path)),
      provenance_(origin_of(config_)),
      wanted_(config_, otherwise, place_of_policy(mechanism_set_by(config_, otherwise))) {}

std::optional<Path> OfferedConfig::place_of_policy(const Mechanism& mechanism) const {
  return mechanism.is_on(config_) ? place_of(mechanism.policy_file().target) : std::nullopt;
}

/// The files that were written with a config lie beside it, wherever it has been moved since. The
/// path in the config may by now lead to those of another run.
std::optional<Path> OfferedConfig::place_of(const std::string& target) const {
  const Path directory = config_.path().parent_path();
  if (const auto name = find_in(provenance_.files, target)) return directory / *name;
  auto named = file_named_by(config_, target);
  if (!named) return std::nullopt;
  Path beside = directory / named->filename();
  if (!exists(beside)) return named;
  if (!provenance_.results.empty() || !exists(*named)) return beside;
  if (try_read_file(beside) == try_read_file(*named)) return named;
  throw InputError(config_.find(target)->where,
                   fmt::format("{} differs from the file that this line names, so it is not clear "
                               "which is meant; correct the line, or remove one of the two",
                               beside.string()));
}

SideFile OfferedConfig::side_file(const std::string& target) const {
  return {target, load_policy(place_of(target).value_or(""))->bytes()};
}

std::optional<StorageRule> OfferedConfig::storage_rule() const {
  const auto place =
      config_.meaning_of("qos") == "TRUE" ? place_of(kQosPolicyOption) : std::nullopt;
  return place ? StorageRule::in(try_read_file(*place).value_or("")) : std::nullopt;
}

bool OfferedConfig::leaves_cc_alone() const {
  const Option untouched = hands_off(*wanted_.mechanism->dialect);
  return config_.meaning_of(untouched.key) == untouched.value &&
         provenance_.judged.contains(kQosPolicyOption) && storage_rule();
}

std::optional<std::string> OfferedConfig::describe_edit() const {
  if (!provenance_.options.empty() && provenance_.options != digest_of_options(config_)) {
    return fmt::format("The options in {} have been changed since it was judged.",
                       config_.path().string());
  }
  for (const auto& [target, judged] : provenance_.judged) {
    const auto place = place_of(target);
    if (!place || digest_of_side_file(side_file(target).text) != judged) {
      return fmt::format(
          "{} is not the file that was judged with {}: it was edited or cut off, or is another "
          "run's.",
          place.value_or(target).string(), config_.path().string());
    }
  }
  return std::nullopt;
}

void OfferedConfig::require_whole_cc() const {
  if (leaves_cc_alone()) return;
  const std::string name = config_.path().string();
  const Options options = config_.options();
  if (const Strings faults = config_.cc_faults();
      !faults.empty() && provenance_.options != digest_of_options(config_)) {
    throw InputError("{}\nCorrect that, so that it is clear which CC is meant.",
                     join(faults, "\n"));
  }
  if (config_.dialect() == nullptr || std::ranges::none_of(options, is_about_cc, &Option::key)) {
    throw InputError(
        "{} has no CC options; deploy takes the opensm.conf that `tune` or `best --conf` has "
        "written",
        name);
  }
  const Mechanism& mechanism = *wanted_.mechanism;
  for (const std::string_view needed :
       {mechanism.dialect->cc_switch, wanted_.is_on ? mechanism.writer.required_option : ""}) {
    if (needed.empty() || config_.find(needed)) continue;
    throw InputError("{} has no line for {}; is it cut off?", name, needed);
  }
  if (wanted_.is_on && mechanism.has_policy_file() && wanted_.cc.files.empty()) {
    throw InputError("{} turns CC on, but names no {}; is it cut off?", name,
                     mechanism.policy_option);
  }
  // Release 1.1.0 recorded no digest, so only its place shows that a policy belongs to the config.
  if (!wanted_.cc.files.empty() && !provenance_.results.empty() && provenance_.judged.empty()) {
    const Path policy = place_of_policy(mechanism).value_or("");
    if (!is_same_place(policy, config_.path().parent_path() / policy.filename())) {
      throw InputError(
          "{} does not lie beside {}, and may be another run's; copy the right one there",
          policy.string(), name);
    }
  }
  const std::string bytes = config_.bytes();
  const auto last_line = words(split(bytes, '\n').back());
  if (!last_line.empty() && is_cc_option(last_line.front()) &&
      last_line.front() != mechanism.dialect->cc_switch) {
    throw InputError(
        "{} ends within its line for {}, so it may be cut off; if it is whole, add a line break at "
        "its end",
        name, last_line.front());
  }
}

}  // namespace ibccsweep
