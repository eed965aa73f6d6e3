#include "operate/site/config_change.hpp"

namespace ibccsweep {
namespace {

ConfigFile config_from(std::string_view text) {
  return ConfigFile(make_source("the config", text));
}

}  // namespace

ConfigChange::ConfigChange(const ConfigFile& live, const Path& live_path, const ConfigFile& offered,
                           const Path& offered_path, const WantedCc& wanted)
    : provenance(Provenance::in(offered.with({}))) {
  Options changes = wanted.cc.options;
  SideFiles files = wanted.cc.files;
  Strings others;
  for (const auto& [key, value] : offered.options()) {
    if (is_secret_option(key) || live.value_of(key) == value ||
        (is_about_cc(key) && key != nvidia::kAlgorithms)) {
      continue;
    }
    if (!is_about_cc(key)) {
      others.push_back(fmt::format("{} ({}, and {} here)", key, printable(value),
                                   printable(live.value_of(key).value_or("not set"))));
    }
    const bool is_rendered = names_input_file(key) &&
                             Path(value).filename().string().ends_with('.' + SideFile{key}.name());
    if (is_rendered) {
      files.push_back({key, read_side_file(offered.find(key).value_or(ConfigFile::Entry()))});
    } else {
      changes.push_back({key, value});
    }
  }
  for (const auto& [target, name] : provenance.files) others.push_back("the file " + target);
  if (!others.empty() && provenance.base != digest_of_base(live)) {
    throw InputError(
        "{} was not made from {} as it is now, and would change more than CC: {}. Make it again "
        "from that file, as with `best --base`, or take those lines out",
        offered_path.string(), live_path.string(), join_some(others, 6));
  }

  const std::string stem = Path(live_path).replace_extension().string() + '.';
  for (const SideFile& file : files) side_files[stem + file.name()] = file.text;
  for (const auto& [target, name] : std::exchange(provenance.files, {})) {
    side_files[target] = load_source(offered_path.parent_path() / name)->text();
  }
  config = provenance.added_to(live.with(with_files(changes, files, stem)));
  difference = changed_options(live, config_from(config));
}

std::string without_deploy(std::string_view edited, std::string_view original,
                           std::string_view deployed) {
  const ConfigFile before = config_from(original);
  Options restored;
  Strings added;
  for (const auto& [key, value] : config_from(deployed).options()) {
    const auto old = before.value_of(key);
    if (!old) added.push_back(key);
    if (old && old != value) restored.push_back({key, *old});
  }
  return Provenance::in(original).added_to(config_from(edited).without(added).with(restored));
}

}  // namespace ibccsweep
