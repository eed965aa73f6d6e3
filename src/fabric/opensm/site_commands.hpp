#pragma once

#include <map>

#include "fabric/opensm/live_file.hpp"
#include "fabric/opensm/subnet_manager.hpp"
#include "support/time.hpp"

namespace ibccsweep {

/// Whether a run has put this in place of the site's own opensm.conf.
bool is_trial_config(std::string_view text);

/// How a site reloads and restarts its own OpenSM.
struct SiteCommands {
  Strings reload;
  Strings restart;
  Path directory;
  Seconds timeout{60};

  /// The same commands for the OpenSM on one port: with its GUID in place of `{{port_guid}}`.
  /// Debian has a unit for each port, so `opensm@*` would reach every subnet of the host. It
  /// becomes this port's unit too.
  [[nodiscard]] SiteCommands for_port(const std::string& guid) const;
};

/// The files of a site that a run replaces with its own.
struct SiteFiles {
  LiveFile config;
  /// By SideFile::target. A file that an option names is new, and lies hidden beside the config.
  std::map<std::string, LiveFile> others;

  /// Throws InputError if we could not swap them.
  static SiteFiles read(const Path& config, const SideFiles& files);

  /// For after a restart of OpenSM on the site's own files, which may have rewritten the config.
  /// It is as `read`, and notes what that start has changed.
  [[nodiscard]] SiteFiles read_again(const Path& named_config, const SideFiles& files) const;

  /// Where a file of ours lies while an option of the config names it.
  [[nodiscard]] std::string hidden_prefix() const;
};

/// The site's own OpenSM, driven through its config file and its commands.
class SiteOpenSm : public SubnetManager {
 public:
  /// `files` must outlive it. `command_file` gets the id of a command that is running, so that the
  /// guardian can let it finish.
  SiteOpenSm(SiteCommands commands, SiteFiles& files, Path command_file);

  void install(const Options& changes, const SideFiles& files) override;
  void restart(const std::function<void()>& meanwhile) override {
    run("restart", commands_.restart, meanwhile);
  }
  void reload() override { run("reload", commands_.reload, nullptr); }

  void accept_rewrite() override;
  void check_files() const override;

  /// Lets a command finish that a killed run had started.
  void await_running_command() const;

 private:
  /// The site's own config, as `files_` has it now.
  [[nodiscard]] ConfigFile base() const;
  void run(std::string_view name, const Strings& arguments,
           const std::function<void()>& meanwhile) const;

  SiteCommands commands_;
  SiteFiles& files_;
  Path command_file_;
  std::map<Path, std::string> installed_;
};

}  // namespace ibccsweep
