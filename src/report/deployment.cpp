#include "report/deployment.hpp"

#include "campaign/definition.hpp"
#include "campaign/dialect.hpp"
#include "campaign/parameter_reader.hpp"
#include "opensm/cc_options.hpp"
#include "support/log.hpp"

namespace ibccsweep {
namespace {

constexpr std::string_view kBasePrefix = "base file.";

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

CongestionTable table_called(const Run& run, const std::string& name) {
  const std::string& entries = run.definition.at("cct." + name);
  return entries.empty() ? CongestionTable() : CongestionTable::parse(entries);
}

std::optional<std::string> recorded_base_value(const Run& run, const std::string& key) {
  return is_cc_option(key) ? find_in(run.base_cc, key)
                           : find_in(run.definition, std::string(kBasePrefix) + key);
}

Deployment::Deployment(const Run& run, const Values& axes) : run_(run) {
  Values parameters = axes;
  parameters.insert(run.fixed.begin(), run.fixed.end());
  if (run.is_imported()) {
    throw InputError(
        "an imported index lists only some of the settings; deploy the study's own file, which "
        "`show` names");
  }
  if (const auto table = find_in(parameters, "cct")) {
    const TableSet tables{{table->text, table_called(run, table->text)}};
    cc_ = cc_options(to_settings(parameters, tables).complete());
  }
  for (Option& option : opensm_options(parameters)) {
    (option.key == nvidia::kSwitch ? cc_ : others_).push_back(std::move(option));
  }
  for (const Axis& axis : run.space.axes()) {
    if (axis.in_policy && axis.name.starts_with(kVariablePrefix)) {
      cc_notes_ += fmt::format("# {} {}\n", axis.name, printable(axes.at(axis.name).text));
    }
  }
  files_ = render_files(run.definition, parameters);
}

Options Deployment::options() const {
  Options all = cc_;
  all.insert(all.end(), others_.begin(), others_.end());
  return all;
}

std::string Deployment::snippet() const {
  std::string text;
  for (const Option& option : cc_) text += fmt::format("{} {}\n", option.key, option.value);
  return text + cc_notes_;
}

std::string Deployment::write(const Path& file, const std::optional<Path>& base) const {
  const auto path = base_of(run_, base);
  const ConfigFile config = path ? ConfigFile(load_source(*path)) : ConfigFile();
  if (path && exists(file) && equivalent(*path, file)) {
    throw InputError("{} is the base file; write another, look at it, and then move it there",
                     file.string());
  }
  require_deployable(config.dialect(), cc_.front().key == nvidia::kSwitch);
  warn_if_changed(run_, config);

  const std::string stem =
      (file.extension() == ".conf" ? Path(file).replace_extension() : file).string() + '.';
  const Options changes = with_files(options(), files_, stem);
  check_destinations(file, stem, files_, config);

  const auto access = path ? std::optional(FileAccess::of(*path)) : std::nullopt;
  for (const SideFile& side : files_) replace_file(stem + side.name(), side.text, access);
  replace_file(file, config.with(changes), access);

  std::string difference =
      fmt::format("--- {}\n+++ {}\n", path.value_or("OpenSM's defaults").string(), file.string());
  for (const Option& option : changes) {
    const auto before = config.find(option.key);
    if (before && before->value == option.value) continue;
    if (before) difference += fmt::format("-{} {}\n", option.key, printable(before->value));
    difference += fmt::format("+{} {}\n", option.key, option.value);
  }
  for (const SideFile& side : files_) {
    difference += side.has_option()
                      ? fmt::format("\nIt names {}{}, which must stay there.\n", stem, side.name())
                      : fmt::format("\nCopy {}{} to {}.\n", stem, side.name(), side.target);
  }
  return difference;
}

}  // namespace ibccsweep
