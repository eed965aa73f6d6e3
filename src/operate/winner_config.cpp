#include "operate/winner_config.hpp"

#include "results/analysis/metrics.hpp"
#include "results/analysis/point_setup.hpp"
#include "support/log.hpp"
#include "support/process/diff.hpp"

namespace ibccsweep {
namespace {

// OpenSM would read the new text at its next sweep, before anyone has looked at it.
constexpr const char* kInUse = "is in use by the base file";

/// Results hold the base file only without its keys, so it has to be read again.
std::optional<Path> base_of(const Run& run, const std::optional<Path>& given) {
  if (given) return given;
  const auto recorded = find_in(run.facts, "base_file");
  const auto first = run.definition.lower_bound(std::string(kBasePrefix));
  const bool had_one = first != run.definition.end() && first->first.starts_with(kBasePrefix);
  if (recorded ? !std::filesystem::exists(*recorded) : had_one) {
    throw InputError("the run's base file {}is not here; name it with --base",
                     recorded ? *recorded + ' ' : "");
  }
  return recorded;
}

void warn_if_changed(const Run& run, const ConfigFile& base) {
  Definition then = run.definition;
  std::erase_if(then, [](const auto& entry) { return !entry.first.starts_with(kBasePrefix); });
  if (!then.empty() && then != base_definition(base)) {
    log::warning(
        "the base file has other options than the trials ran with, so their numbers may not hold "
        "for this config");
  }
}

void refuse_destination_if(bool refused, const Path& path, std::string_view why) {
  if (refused) throw InputError("{} {}; give --conf another name", path.string(), why);
}

/// What the site has in the place of a file that was judged.
std::optional<std::string> predecessor_of(const SideFile& side, const Run& run,
                                          const ConfigFile& base) {
  if (side.target == mechanism_of(run).policy_option) {
    return find_in(run.definition, kBasePolicyKey);
  }
  const auto path = side.has_option() ? file_named_by(base, side.target) : side.target;
  return path ? try_read_file(*path) : std::nullopt;
}

}  // namespace

PointConfig::PointConfig(const Run& run, const Values& axes)
    : run_(run), setup_(setup_of(run, axes)) {
  for (const Axis& axis : run.space.axes()) {
    if (axis.sets_cc && axis.name.starts_with(kVariablePrefix)) {
      cc_notes_ += fmt::format("# {} {}\n", axis.name, printable(axes.at(axis.name).text));
    }
  }
  for (const auto& [name, value] : setup_.cc.files.empty() ? Values() : run.parameters(axes)) {
    if (find_parameter(name)) cc_notes_ += fmt::format("# {} {}\n", name, value.text);
  }
}

std::string PointConfig::snippet() const {
  std::string text;
  for (const Option& option : setup_.cc.options) {
    text += fmt::format("{} {}\n", option.key, option.value);
  }
  return text + cc_notes_;
}

Provenance provenance_of(const Results& results, const Path& directory) {
  return {weakly_canonical(absolute(directory)), std::string(kNumberSources[source_of(results)])};
}

PointConfig::Rendered PointConfig::render(const Path& file, const std::optional<Path>& base,
                                          Provenance provenance) const {
  const auto path = base_of(run_, base);
  Rendered rendered{file, path ? ConfigFile(load_source(*path)) : ConfigFile()};
  const ConfigFile& config = rendered.base;
  if (path && exists(file) && equivalent(*path, file)) {
    throw InputError("{} is the base file; write another, look at it, and then move it there",
                     file.string());
  }
  mechanism_of(run_).require_dialect(config.dialect());
  warn_if_changed(run_, config);

  const std::string stem = stem_of_side_files(file);
  const std::string text = config.with(with_files(setup_.options(), setup_.files(), stem));
  rendered.difference =
      fmt::format("--- {}\n+++ {}\n{}", path.value_or("OpenSM's defaults").string(), file.string(),
                  changed_config_lines(config.bytes(), text));
  std::string advice;
  for (const SideFile& side : setup_.files()) {
    const Path place = stem + side.name();
    refuse_destination_if(!side.has_option() && is_same_place(side.target, place), place, kInUse);
    rendered.files[place] = side.text;
    provenance.judged[side.target] = digest_of_side_file(side.text);
    const auto before = predecessor_of(side, run_, config);
    if (before || path) provenance.replaced[side.target] = digest_of_side_file(before.value_or(""));
    if (!side.has_option()) provenance.files[side.target] = place.filename();
    if (contains(setup_.cc.files, side)) {
      rendered.difference +=
          fmt::format("--- {}\n+++ {}\n{}", before ? "the base policy" : "no policy",
                      place.string(), changed_lines(before.value_or(""), side.text));
    }
    advice += side.has_option()
                  ? fmt::format("\nIt names {}, which must stay beside it.\n", place.string())
                  : fmt::format("\nCopy {} to {}.\n", place.string(), side.target);
  }
  rendered.difference += advice;
  provenance.base = digest_of_base(config);
  rendered.files[file] = provenance.added_to(text);
  return rendered;
}

void PointConfig::Rendered::write() const {
  // The config may replace an earlier one, and then its side files may too.
  const bool replaces_config = exists(path);
  for (const auto& [place, text] : files) {
    refuse_destination_if(base.names(place), place, kInUse);
    refuse_destination_if(!replaces_config && try_read_file(place).value_or(text) != text, place,
                          "is in the way");
  }
  if (replaces_config) {
    refuse_destination_if(!is_regular_file(path), path, "is not a file");
    refuse_destination_if(ConfigFile(load_source(path)).is_something_else(), path,
                          "is in the way, and is not an opensm.conf");
  }
  for (const auto& [place, text] : files) {
    if (place != path) replace_file(place, text, access());
  }
  replace_file(path, files.at(path), access());
}

}  // namespace ibccsweep
