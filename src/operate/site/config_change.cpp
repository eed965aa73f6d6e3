#include "operate/site/config_change.hpp"

#include "support/log.hpp"

namespace ibccsweep {
namespace {

/// The options of `offered` that differ from those of `live`, but for the keys and the CC settings.
Options further_options(const ConfigFile& live, const ConfigFile& offered) {
  Options options = offered.options();
  std::erase_if(options, [&](const Option& option) {
    return is_secret_option(option.key) || !offered.find(option.key) ||
           live.meaning_of(option.key) == offered.meaning_of(option.key) ||
           is_written_by_mechanism(option.key);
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
    log::warning(
        "these settings were judged without some of the options that {} has now, so their numbers "
        "may not hold",
        live.path().string());
  }
}

/// The judged policy in the comments and layout of the site's, if the two differ only in values.
std::string in_layout_of(const std::string& site_policy, const WantedCc& wanted) {
  const std::string& judged = wanted.cc.files.at(0).text;
  try {
    const Mechanism& mechanism = *wanted.mechanism;
    std::string changed =
        mechanism.writer.configure(mechanism.values_under(wanted.cc), {.policy = site_policy})
            .files.at(0)
            .text;
    if (digest_of_side_file(changed) == digest_of_side_file(judged)) return changed;
  } catch (const InputError& error) {
    log::warning("the policy in force is broken, and is replaced as a whole: {}", error.what());
  }
  return judged;
}

/// Whether the site has left the file that is to be replaced alone since the offered one was
/// judged. What an earlier deploy made of the same original does not count as an edit.
bool is_free_of_later_edits(const std::string& target, const ConfigChange::File& file,
                            const OfferedConfig& offered, std::span<const DeployRecord> in_force) {
  const auto text = file.predecessor ? try_read_file(*file.predecessor) : std::nullopt;
  const std::string now = digest_of_side_file(text.value_or(""));
  const auto original = find_in(offered.provenance().replaced, target);
  if (!text || now == original || now == digest_of_side_file(file.text)) return true;
  const auto has_written_it = [&](const DeployRecord& record) {
    const auto written = find_in(record.journal.files->others, file.predecessor->string());
    const auto from = find_in(record.journal.deploy.replaced, target);
    return written && now == digest_of_side_file(written->deployed.value_or("")) &&
           (!original || !from || from == original);
  };
  if (std::ranges::any_of(in_force, has_written_it)) return true;
  const auto has_deployed_it = [&](const DeployRecord& record) {
    return record.journal.files->others.contains(*file.predecessor);
  };
  if (original || std::ranges::any_of(in_force, has_deployed_it)) return false;
  log::warning(
      "nothing shows that {} was made from {}, which it replaces; read the lines that change",
      offered.config().path().string(), file.predecessor->string());
  return true;
}

}  // namespace

ConfigChange::ConfigChange(const ConfigFile& live, const OfferedConfig& offered,
                           std::span<const DeployRecord> in_force)
    : options_(offered.leaves_cc_alone() ? Options() : offered.wanted().cc.options) {
  require_same_base(live, offered);
  SideFiles files = offered.wanted().cc.files;
  if (const auto policy = offered.wanted().mechanism->policy_named_by(live);
      policy && !files.empty()) {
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

  const std::string stem = stem_of_side_files(absolute(live.path()).lexically_normal());
  options_ = with_files(std::move(options_), files, stem);
  for (const SideFile& side : files) {
    const File& file = files_[side.target] =
        side.has_option() ? File{stem + side.name(), side.text, file_named_by(live, side.target)}
                          : File{side.target, side.text, side.target};
    if (is_free_of_later_edits(side.target, file, offered, in_force)) continue;
    throw InputError(
        "{0} has been changed since {1} was made, and deploying would undo that; tune again from "
        "the files as they are now. These lines of it would change:\n{2}",
        file.predecessor->string(), offered.config().path().string(),
        trim(changed_config_lines(read_file(*file.predecessor), file.text)));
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
                        or_none(changed_config_lines(before.value_or(""), file.text)));
    if (exists(file.path) && !(before && is_same_place(*file.predecessor, file.path))) {
      text += fmt::format(
          "--- {0}, which is not in use, and is overwritten until a rollback\n+++ {0}\n{1}",
          file.path.string(), or_none(changed_config_lines(read_file(file.path), file.text)));
    }
  }
  return text;
}

}  // namespace ibccsweep
