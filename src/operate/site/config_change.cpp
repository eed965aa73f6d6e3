#include "operate/site/config_change.hpp"

#include "support/diff.hpp"
#include "support/log.hpp"

namespace ibccsweep {
namespace {

/// The options of `offered` that differ from those of `live`, but for the keys and the CC settings.
Options further_options(const ConfigFile& live, const ConfigFile& offered) {
  Options options = offered.options();
  std::erase_if(options, [&](const Option& option) {
    return is_secret_option(option.key) || !offered.find(option.key) ||
           live.meaning_of(option.key) == offered.meaning_of(option.key) ||
           (is_about_cc(option.key) && option.key != nvidia::kAlgorithms);
  });
  return options;
}

void require_same_base(const ConfigFile& live, const OfferedConfig& offered) {
  const Provenance& provenance = offered.provenance();
  if (provenance.base == digest_of_base(live)) return;
  Strings changes;
  for (const auto& [key, value] : further_options(live, offered.config())) {
    if (is_about_cc(key)) continue;
    changes.push_back(fmt::format("{} ({}, and {} here)", printable(key), printable(value),
                                  printable(live.meaning_of(key).value_or("not set"))));
  }
  for (const auto& [target, name] : provenance.files) changes.push_back("the file " + target);
  if (!changes.empty()) {
    throw InputError(
        "{} was not made from {} as it is now, and would change more than CC: {}. Make it again "
        "from that file, as with `best --base`",
        offered.config().path().string(), live.path().string(),
        live.redactor()(offered.config().redactor()(join_some(changes, 6))));
  }
  if (!provenance.base.empty()) {
    log::warning("these settings were judged without some of the options that {} has now",
                 live.path().string());
  }
}

/// The judged policy in the comments and layout of the site's, if the two differ only in values.
std::string in_layout_of(const std::string& site_policy, const WantedCc& wanted) {
  const std::string& judged = wanted.cc.files.at(0).text;
  try {
    const Mechanism& mechanism = *wanted.mechanism;
    std::string changed =
        mechanism.configure(mechanism.values_under(wanted.cc), {.policy = site_policy})
            .files.at(0)
            .text;
    if (digest_of_side_file(changed) == digest_of_side_file(judged)) return changed;
  } catch (const InputError& error) {
    log::warning("the policy in force is broken, and is replaced as a whole: {}", error.what());
  }
  return judged;
}

/// Whether `text` is what an earlier deploy has made of the site's file with the digest `original`.
bool is_deployed_version(const std::string& target, const std::string& original,
                         const ConfigChange::File& file, const std::string& text,
                         std::span<const DeployRecord> in_force) {
  return std::ranges::any_of(in_force, [&](const DeployRecord& record) {
    const auto earlier = find_in(record.journal.files->others, file.path.string());
    return earlier && earlier->deployed == text &&
           find_in(record.journal.deploy.replaced, target).value_or(original) == original;
  });
}

void require_no_later_edit(const std::string& target, const ConfigChange::File& file,
                           const OfferedConfig& offered, std::span<const DeployRecord> in_force) {
  const auto original = find_in(offered.provenance().replaced, target);
  const auto now = file.predecessor ? try_read_file(*file.predecessor) : std::nullopt;
  if (!original || !now || digest_of_side_file(*now) == original ||
      digest_of_side_file(*now) == digest_of_side_file(file.text) ||
      is_deployed_version(target, *original, file, *now, in_force)) {
    return;
  }
  throw InputError(
      "{0} has been changed since {1} was judged, and deploying would undo that; tune again from "
      "the files as they are now. These lines of it would change:\n{2}",
      file.predecessor->string(), offered.config().path().string(),
      trim(changed_config_lines(*now, file.text)));
}

}  // namespace

ConfigChange::ConfigChange(const ConfigFile& live, const OfferedConfig& offered,
                           std::span<const DeployRecord> in_force)
    : options_(offered.wanted().cc.options) {
  require_same_base(live, offered);
  SideFiles files = offered.wanted().cc.files;
  if (const auto policy = file_named_by(live, nvidia::kPolicyFile); policy && !files.empty()) {
    files[0].text = in_layout_of(try_read_file(*policy).value_or(files[0].text), offered.wanted());
  }
  for (Option& option : further_options(live, offered.config())) {
    if (names_rendered_file(option)) {
      files.push_back(offered.side_file(option.key));
    } else {
      options_.push_back(std::move(option));
    }
  }
  for (const auto& [target, name] : offered.provenance().files) {
    files.push_back(offered.side_file(target));
  }

  const std::string stem =
      absolute(live.path()).lexically_normal().replace_extension().string() + '.';
  options_ = with_files(std::move(options_), files, stem);
  for (const SideFile& side : files) {
    const File& file = files_[side.target] =
        side.has_option() ? File{stem + side.name(), side.text, file_named_by(live, side.target)}
                          : File{side.target, side.text, side.target};
    require_no_later_edit(side.target, file, offered, in_force);
  }
}

std::string ConfigChange::applied_to(const ConfigFile& live) const {
  // Any comments on where the live config came from would no longer be true.
  return Provenance::removed_from(live.with(options_));
}

std::string ConfigChange::difference(const ConfigFile& live) const {
  const auto or_none = [](const std::string& lines) {
    return lines.empty() ? " No line changes.\n" : lines;
  };
  std::string text =
      fmt::format("--- {0}\n+++ {0}\n{1}", absolute(live.path()).lexically_normal().string(),
                  or_none(changed_config_lines(live.bytes(), applied_to(live))));
  for (const auto& [target, file] : files_) {
    const auto before = file.predecessor ? try_read_file(*file.predecessor) : std::nullopt;
    text += fmt::format("--- {}\n+++ {}\n{}", before ? file.predecessor->string() : "no such file",
                        file.path.string(),
                        or_none(live.redactor()(changed_lines(before.value_or(""), file.text))));
  }
  return text;
}

}  // namespace ibccsweep
