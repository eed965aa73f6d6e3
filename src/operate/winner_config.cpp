#include "operate/winner_config.hpp"

#include "formats/config_difference.hpp"
#include "results/analysis/metrics.hpp"
#include "results/analysis/point_setup.hpp"
#include "support/diff.hpp"
#include "support/log.hpp"

namespace ibccsweep {
namespace {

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
    log::warning("the base file has other options than the trials ran with");
  }
}

/// `config` may replace an earlier one, and then its side files may too.
void check_destinations(const Path& config, const std::string& stem, const SideFiles& files,
                        const ConfigFile& base) {
  const auto refuse_if = [](bool refused, const Path& path, std::string_view why) {
    if (refused) throw InputError("{} {}; give --conf another name", path.string(), why);
  };
  // OpenSM would read the new text at its next sweep, before anyone has looked at it.
  constexpr const char* kInUse = "is in use by the base file";
  refuse_if(base.names(config), config, kInUse);
  if (exists(config)) {
    refuse_if(!is_regular_file(config), config, "is not a file");
    refuse_if(ConfigFile(load_source(config)).is_something_else(), config,
              "is in the way, and is no opensm.conf");
  }
  for (const SideFile& file : files) {
    const Path path = stem + file.name();
    refuse_if(base.names(path) || (!file.has_option() && is_same_place(file.target, path)), path,
              kInUse);
    refuse_if(!exists(config) && try_read_file(path).value_or(file.text) != file.text, path,
              "is in the way");
  }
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

std::string PointConfig::write(const Path& file, const std::optional<Path>& base,
                               Provenance provenance) const {
  const auto path = base_of(run_, base);
  const ConfigFile config = path ? ConfigFile(load_source(*path)) : ConfigFile();
  if (path && exists(file) && equivalent(*path, file)) {
    throw InputError("{} is the base file; write another, look at it, and then move it there",
                     file.string());
  }
  mechanism_of(run_).require_dialect(config.dialect());
  warn_if_changed(run_, config);

  const std::string stem =
      (file.extension() == ".conf" ? Path(file).replace_extension() : file).string() + '.';
  const Options changes = with_files(setup_.options(), setup_.files(), stem);
  check_destinations(file, stem, setup_.files(), config);

  const auto access = path ? std::optional(FileAccess::of(*path)) : std::nullopt;
  for (const SideFile& side : setup_.files()) replace_file(stem + side.name(), side.text, access);
  provenance.base = digest_of_base(config);
  for (const SideFile& side : setup_.files()) {
    if (!side.has_option()) provenance.files[side.target] = Path(stem + side.name()).filename();
  }
  replace_file(file, provenance.added_to(config.with(changes)), access);

  std::string difference =
      fmt::format("--- {}\n+++ {}\n", path.value_or("OpenSM's defaults").string(), file.string());
  difference +=
      changed_options(config, ConfigFile(make_source(file.string(), config.with(changes))));
  for (const SideFile& side : setup_.cc.files) {
    const auto policy = find_in(run_.definition, kBasePolicyKey);
    difference += fmt::format("--- {}\n+++ {}{}\n{}", policy ? "the base policy" : "no policy",
                              stem, side.name(), changed_lines(policy.value_or(""), side.text));
  }
  for (const SideFile& side : setup_.files()) {
    difference += side.has_option()
                      ? fmt::format("\nIt names {}{}, which must stay there.\n", stem, side.name())
                      : fmt::format("\nCopy {}{} to {}.\n", stem, side.name(), side.target);
  }
  return difference;
}

}  // namespace ibccsweep
