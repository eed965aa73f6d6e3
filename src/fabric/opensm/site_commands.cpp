#include "fabric/opensm/site_commands.hpp"

#include "support/log.hpp"
#include "support/number.hpp"
#include "support/process/job.hpp"
#include "support/signals.hpp"

namespace ibccsweep {
namespace {

constexpr std::string_view kBanner =
    "# Written by ibccsweep for one trial. `ibccsweep restore` puts the original back.\n";

}  // namespace

bool is_trial_config(std::string_view text) { return text.find(kBanner) != std::string_view::npos; }

SiteCommands SiteCommands::for_port(const std::string& guid) const {
  SiteCommands own = *this;
  for (Strings* command : {&own.reload, &own.restart}) {
    for (std::string& argument : *command) {
      argument = replace_all(replace_all(argument, "{{port_guid}}", guid), "opensm@*",
                             fmt::format("opensm@{}", guid));
    }
  }
  return own;
}

SiteFiles SiteFiles::read(const Path& config, const SideFiles& files) {
  SiteFiles site{LiveFile::read(config)};
  if (is_trial_config(*site.config.bytes)) {
    throw InputError(
        "{} is a trial's config that a run has left behind; put the site's own config in its place",
        config.string());
  }
  for (const SideFile& file : files) {
    const Path path = file.has_option() ? site.hidden_prefix() + file.name() : file.target;
    site.others.emplace(file.target, LiveFile::read_or_reserve(path, site.config.access));
    if (site.others.at(file.target).path == site.config.path) {
      throw InputError("{} is the config itself, which a template cannot replace", path.string());
    }
  }
  return site;
}

SiteFiles SiteFiles::read_again(const Path& named_config, const SideFiles& files) const {
  SiteFiles now = read(named_config, files);
  if (now.config.bytes != config.bytes) {
    now.config.rewritten =
        ConfigFile(make_source(named_config, *now.config.bytes))
            .options_unlike(ConfigFile(make_source(named_config, *config.bytes)));
    log::info("the site's restart command has rewritten {}, as UFM does", named_config.string());
  }
  return now;
}

std::string SiteFiles::hidden_prefix() const {
  return config.path.parent_path() / fmt::format(".{}.ibccsweep.", config.path.filename().string());
}

SiteOpenSm::SiteOpenSm(SiteCommands commands, SiteFiles& files, Path command_file)
    : commands_(std::move(commands)), files_(files), command_file_(std::move(command_file)) {}

ConfigFile SiteOpenSm::base() const {
  return ConfigFile(make_source(files_.config.path, files_.config.bytes.value_or("")));
}

void SiteOpenSm::install(const Options& changes, const SideFiles& files) {
  installed_.clear();
  const auto swap_in = [&](const LiveFile& file, const std::string& text) {
    file.swap_in(text);
    installed_[file.path] = text;
  };
  for (const SideFile& file : files) swap_in(files_.others.at(file.target), file.text);
  swap_in(files_.config,
          std::string(kBanner) + base().with(with_files(changes, files, files_.hidden_prefix())));
  for (const auto& [target, file] : files_.others) {
    if (std::ranges::count(files, target, &SideFile::target) == 0) file.put_back();
  }
}

void SiteOpenSm::accept_rewrite() {
  if (const auto config = installed_.find(files_.config.path); config != installed_.end()) {
    config->second = files_.config.accept_rewrite(config->second);
  }
}

void SiteOpenSm::check_files() const {
  for (const auto& [path, text] : installed_) {
    if (try_read_file(path) != text) {
      throw Error("someone has changed {} since ibccsweep installed it", path.string());
    }
  }
}

void SiteOpenSm::run(std::string_view name, const Strings& arguments,
                     const std::function<void()>& meanwhile) const {
  // Half a restart leaves the fabric with no subnet manager.
  const Uninterruptible shield;
  log::debug("running the site's {} command", name);
  const auto note_command = [&](pid_t id) {
    try {
      write_file(command_file_, fmt::format("{} {}", id, process_birth(id).value_or("")));
    } catch (const Error& error) {  // a full disk must not stop a restore
      log::debug("{}", error.what());
    }
  };
  const Path directory = exists(commands_.directory) ? commands_.directory : "/";
  const Captured result = capture({.arguments = arguments, .directory = directory},
                                  commands_.timeout, {note_command, meanwhile});
  discard(command_file_);
  if (!result.ok()) {
    throw Error("the site's {} command {}", name, base().redactor()(result.complaint()));
  }
}

void SiteOpenSm::await_running_command() const {
  const std::string note = try_read_file(command_file_).value_or("");
  const auto running_command = words(note);
  if (running_command.size() != 2) return;
  const auto id = static_cast<pid_t>(to_unsigned(running_command[0]).value_or(0));
  const Deadline deadline = after(commands_.timeout);
  for (const Backoff backoff; process_birth(id) == running_command[1] && !passed(deadline);) {
    backoff.pause();
  }
}

}  // namespace ibccsweep
