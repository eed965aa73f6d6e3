#include "operate/site/rollback_files.hpp"

#include <ranges>

#include "fabric/restore/fabric_lock.hpp"
#include "fabric/restore/restore_plan.hpp"
#include "formats/provenance.hpp"
#include "operate/wanted_cc.hpp"

namespace ibccsweep {
namespace {

ConfigFile config_in(const std::optional<std::string>& bytes) {
  return try_parse_config(bytes.value_or("")).value_or(ConfigFile());
}

/// The options that a rollback takes from the old config.
Strings options_to_take_back(const ConfigFile& now, const ConfigFile& before,
                             const ConfigFile& deployed) {
  Strings keys = before.options_unlike(deployed);
  for (const ConfigFile* config : {&now, &before}) {
    for (const Option& option : config->options()) {
      if (is_about_cc(option.key)) keys.push_back(option.key);
    }
  }
  return keys;
}

/// Follows symbolic links, also to a file that has gone.
Path final_place_of(Path path) {
  constexpr int kMostLinks = 40;
  for (int links = 0; links < kMostLinks && is_symlink(path); ++links) {
    path = path.parent_path() / read_symlink(path);
  }
  return weakly_canonical(path);
}

/// Whether `now` lacks the end of `deployed` in a way that an editor would not leave: it ends
/// within a line, or has lost some of the deploy's lines together with some of the site's own.
bool is_cut_off(const ConfigFile& now, const ConfigFile& before, const ConfigFile& deployed) {
  const Strings of_deploy = before.options_unlike(deployed);
  const Options options = deployed.options();
  bool lacks_deploys = false;
  bool lacks_sites = false;
  for (const Option& option : options | std::views::reverse) {
    if (now.meaning_of(option.key) == deployed.meaning_of(option.key)) break;
    (contains(of_deploy, option.key) || is_about_cc(option.key) ? lacks_deploys : lacks_sites) =
        true;
    if (now.find(option.key)) break;
  }
  const bool ends_within_line = deployed.bytes().ends_with('\n') && !now.bytes().ends_with('\n');
  return lacks_sites && (lacks_deploys || ends_within_line);
}

/// Parses the live config, or returns nothing if it is so damaged that none should be kept.
std::optional<ConfigFile> if_sound(const std::optional<std::string>& now,
                                   const LiveFile& recorded) {
  if (!now || is_trial_config(*now)) return std::nullopt;
  auto config = try_parse_config(*now);
  if (!config || now == recorded.bytes || now == recorded.deployed) return config;
  if (config->options().empty() || config->is_something_else() ||
      is_cut_off(*config, config_in(recorded.bytes), config_in(recorded.deployed))) {
    return std::nullopt;
  }
  return config;
}

/// Whether deploys and rollbacks, of any subnet, and the site's manager account for all of `now`.
bool is_unedited(const ConfigFile& now, const LiveFile& recorded,
                 std::span<const DeployRecord> in_force) {
  const ConfigFile deployed = config_in(recorded.deployed);
  const auto has_cc_of = [&](const std::optional<std::string>& bytes) {
    const ConfigFile version = config_in(bytes);
    const Strings keys = options_to_take_back(now, version, version);
    // Where the site's manager rewrites the file, any line but those about CC may be its work.
    if (recorded.rewritten) return std::ranges::none_of(now.options_unlike(version), is_about_cc);
    return now.bytes() == bytes || now.bytes() == deployed.with_lines_of(version, keys);
  };
  return std::ranges::any_of(in_force, [&](const DeployRecord& record) {
    const LiveFile& config = record.journal.files->config;
    return record.has_changed(recorded.path) &&
           (has_cc_of(config.bytes) || has_cc_of(config.deployed));
  });
}

/// What the ports get under the `bytes` or the `deployed` version of a deploy's files.
ExpectedState expected_under(const Journal& journal,
                             std::optional<std::string> LiveFile::* version) {
  const ConfigFile config = config_in(journal.files->config.*version);
  Basis basis;
  if (const auto policy = journal.mechanism->policy_named_by(config)) {
    const auto own = find_in(journal.files->others, policy->string());
    basis.policy = (own ? (*own).*version : try_read_file(*policy)).value_or("");
  }
  return journal.mechanism->writer.configure_as(config, basis).expected.value_or(ExpectedState());
}

bool is_usable_policy(const ConfigFile& config, const Mechanism& mechanism) {
  try {
    const WantedCc wanted(config, mechanism);
    return true;
  } catch (const InputError&) {
    return false;
  }
}

}  // namespace

std::string without_deploy(const ConfigFile& edited, const ConfigFile& before,
                           const ConfigFile& deployed) {
  const std::string text =
      edited.with_lines_of(before, options_to_take_back(edited, before, deployed));
  // Release 1.1.0 also wrote into the live config where the deployed settings came from.
  return Provenance::in(deployed.bytes()).results.empty() ? text : Provenance::removed_from(text);
}

RollbackPlan::RollbackPlan(Journal record, const Path& live_config,
                           std::span<const DeployRecord> in_force)
    : journal(std::move(record)) {
  journal.job_variable.clear();
  journal.config_path = live_config;
  const LiveFile recorded = journal.files->config;
  plan_config(live_config, in_force);
  plan_deployed_files(in_force);
  plan_retired_files();
  describe_policy_change(config_in(recorded.deployed));
  // A symbolic link has been replaced or redirected, and may yet be pointed at this file again.
  if (recorded.path != journal.files->config.path &&
      try_read_file(recorded.path) == recorded.deployed) {
    journal.files->others[recorded.path] = recorded;
  }
}

void RollbackPlan::plan_config(const Path& live_config, std::span<const DeployRecord> in_force) {
  LiveFile& config = journal.files->config;
  const LiveFile recorded = config;
  config.path = final_place_of(live_config);
  const auto found = try_read_file(config.path);
  if (!found && exists(config.path)) {
    throw InputError("cannot read {}: {}", live_config.string(), errno_text(errno));
  }
  if (is_trial_config(found.value_or("")) && !StateFiles::pending(state_directory()).empty()) {
    throw InputError(
        "a run on another port has put a trial's config in place of {}; let it end, or run "
        "`ibccsweep restore`",
        live_config.string());
  }
  if (found) config.access = FileAccess::of(config.path);

  const auto now = if_sound(found, recorded);
  if (!now) {
    remarks.push_back(fmt::format(
        "{} is {}. The config from before the deploy takes its place.", live_config.string(),
        found ? "broken or cut off, and is kept under another name" : "missing"));
  } else if (found != recorded.deployed && found != recorded.bytes) {
    config.bytes = without_deploy(*now, config_in(recorded.bytes), config_in(recorded.deployed));
    const Strings kept = config_in(config.bytes).options_unlike(config_in(recorded.bytes));
    if (!kept.empty()) journal.deploy.unedited_config = recorded.bytes;
    if (is_unedited(*now, recorded, in_force)) {
      config.deployed = found;
    } else {
      remarks.push_back(fmt::format(
          "Someone has edited {} since the deploy. Their other changes stay{}, and their whole "
          "version is kept beside it.",
          live_config.string(),
          kept.empty() ? ""
                       : fmt::format(" ({})", now->redactor()(printable(join_some(kept, 8))))));
    }
  }
  journal.base_config = config.bytes.value_or("");
  const bool is_text = found && try_parse_config(*found);
  difference =
      changed_config_lines((is_text ? found : recorded.deployed).value_or(""), journal.base_config);
}

void RollbackPlan::plan_deployed_files(std::span<const DeployRecord> in_force) {
  SiteFiles& files = *journal.files;
  std::erase_if(files.others, [](const auto& other) { return !other.second.deployed; });
  for (auto& [target, file] : files.others) {
    const auto now = try_read_file(file.path);
    const auto is_its_version = [&, &name = target](const DeployRecord& record) {
      const auto other = find_in(record.journal.files->others, name);
      return other && (other->deployed == now || other->bytes == now);
    };
    if (!now) continue;
    if (std::ranges::any_of(in_force, is_its_version)) {
      file.deployed = now;
    } else {
      remarks.push_back(
          fmt::format("Someone has edited {} since the deploy. Their version is kept beside it.",
                      file.path.string()));
    }
  }
  // The restore has OpenSM apply a policy that is made from the snapshot.
  if (!journal.mechanism->has_policy_file()) return;
  const SideFile policy = journal.mechanism->policy_file();
  files.others[policy.target] = {files.hidden_prefix() + policy.name(), std::nullopt,
                                 files.config.access};
}

void RollbackPlan::plan_retired_files() {
  SiteFiles& files = *journal.files;
  const ConfigFile config = journal.base();
  const auto policy = journal.mechanism->policy_named_by(config);
  const auto is_policy = [&](const LiveFile& file) {
    return policy && is_same_place(file.path, *policy);
  };
  const bool lacks_policy = !is_usable_policy(config, *journal.mechanism) &&
                            std::ranges::none_of(files.others, [&](const auto& other) {
                              return is_policy(other.second);
                            });

  std::vector<LiveFile> retired = journal.deploy.retired_files;
  if (lacks_policy && journal.reads_back && journal.mechanism->is_set_by_manager_only() &&
      std::ranges::none_of(retired, is_policy)) {
    // The deploy has saved no copy, but the snapshot tells what that policy gave the ports.
    retired.push_back({final_place_of(absolute(*policy)),
                       config_to_restore(*journal.mechanism, journal.snapshot).files.at(0).text,
                       files.config.access});
  }
  for (const LiveFile& file : retired) {
    const auto now = try_read_file(file.path);
    if (!now || (lacks_policy && is_policy(file))) {
      files.others[file.path] = file;
      remarks.push_back(fmt::format("The old config needs {}, which is {}. It is written again.",
                                    file.path.string(), now ? "broken" : "gone"));
    } else if (now != file.bytes) {
      remarks.push_back(fmt::format(
          "Someone has edited {} since the deploy. It stays as it is, and is in force again.",
          file.path.string()));
    }
  }
}

void RollbackPlan::describe_policy_change(const ConfigFile& deployed) {
  const auto now = journal.mechanism->policy_named_by(deployed);
  const auto then = journal.mechanism->policy_named_by(journal.base());
  if (!now || !then) return;
  auto text = try_read_file(*then);
  for (const auto& [target, file] : journal.files->others) {
    if (is_same_place(file.path, *then)) text = file.bytes;
  }
  const std::string lines =
      changed_config_lines(try_read_file(*now).value_or(""), text.value_or(""));
  if (!lines.empty()) {
    difference += fmt::format("--- {}\n+++ {}\n{}", now->string(), then->string(), lines);
  }
}

void leave_out_other_subnets(Journal& journal, const DeployRecord* own,
                             std::span<const DeployRecord> others, const Subnet& subnet) {
  const Journal& reference = own != nullptr ? own->journal : others.front().journal;
  const auto version_of = [&](const LiveFile& file) {
    return own != nullptr ? file.deployed : file.bytes;
  };
  const ConfigFile found = journal.base();
  const ConfigFile wanted = config_in(version_of(reference.files->config));
  Strings keys;
  for (const DeployRecord& other : others) {
    const LiveFile& config = other.journal.files->config;
    std::ranges::copy(config_in(config.bytes).options_unlike(config_in(config.deployed)),
                      std::back_inserter(keys));
  }
  std::ranges::copy(options_to_take_back(found, wanted, wanted), std::back_inserter(keys));
  journal.files->config.bytes = journal.base_config = found.with_lines_of(wanted, keys);
  for (const auto& [target, file] : reference.files->others) {
    if (!file.deployed) continue;
    journal.files->others.try_emplace(target, file).first->second.bytes = version_of(file);
  }
  if (own == nullptr) journal.deploy.retired_files = reference.deploy.retired_files;

  const ExpectedState original = expected_under(journal, &LiveFile::bytes);
  for (const DeployRecord& other : others) {
    if (other.journal.mechanism != journal.mechanism || !journal.reads_back) continue;
    const ExpectedState strayed = expected_under(other.journal, &LiveFile::deployed);
    for (const EndPort& port : subnet.ports) {
      const auto held = journal.snapshot.ports.find(port.guid);
      if (held != journal.snapshot.ports.end() && held->second.answer == Answer::given &&
          journal.mechanism->protocol
              ->differences(port.device(), strayed.of(port.is_switch()), held->second.state)
              .empty()) {
        held->second.state = original.of(port.is_switch());
      }
    }
  }
}

}  // namespace ibccsweep
