#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "campaign/yaml/loader.hpp"
#include "fabric/emulator/emulator.hpp"
#include "support/terminal.hpp"

namespace ibccsweep {

/// A positional argument (`DIR`), or an option (`--site`, `-o,--output`).
struct Flag {
  std::string name;
  std::string help;
  std::string value;  ///< what an option's value is called; empty for a switch
  bool required = false;
  bool repeatable = false;
  Strings offers;  ///< for completion

  [[nodiscard]] bool is_positional() const { return !name.starts_with('-'); }
  /// The last of its names.
  [[nodiscard]] std::string key() const { return std::string(split(name, ',').back()); }
};

/// What the command line gave, by each flag's key.
struct Invocation {
  std::map<std::string, Strings> given;
  Strings rest;  ///< what follows `--`

  [[nodiscard]] bool has(const std::string& name) const { return given.contains(name); }
  [[nodiscard]] Strings all(const std::string& name) const {
    return find_in(given, name).value_or(Strings());
  }
  [[nodiscard]] std::optional<std::string> find(const std::string& name) const {
    return has(name) ? std::optional(given.at(name).back()) : std::nullopt;
  }
  [[nodiscard]] const std::string& at(const std::string& name) const {
    return given.at(name).back();
  }

  /// Where remarks on a result can go.
  [[nodiscard]] Stream text_stream() const { return has("--json") ? Stream::err : Stream::out; }

  /// From `CAMPAIGN`, `--site` and `--base`.
  [[nodiscard]] CampaignFiles campaign_files(const std::string& argument = "CAMPAIGN") const {
    return {at(argument), find("--site"), find("--base"), false, emulated_topology()};
  }
};

struct Subcommand {
  std::string name;
  std::string summary;
  std::string example;
  std::vector<Flag> flags;
  /// Returns the exit status.
  int (*run)(const Invocation&) = nullptr;
  bool takes_command = false;  ///< after `--`
};

inline Flag campaign_argument() {
  return {.name = "CAMPAIGN", .help = "The campaign file", .required = true};
}
inline Flag results_argument() {
  return {.name = "DIR", .help = "The results directory", .required = true};
}
inline Flag site_argument() { return {.name = "SITE", .help = "The site file", .required = true}; }
inline Flag site_option() {
  return {"--site", "A site file, in place of the campaign's own", "FILE"};
}
inline Flag json_switch() { return {"--json", "Print JSON"}; }

inline constexpr const char* kVerboseHelp = "Log details too";
inline constexpr const char* kQuietHelp = "Log only warnings and errors";

// One file each.
Subcommand inspect_command();
Subcommand hotspots_command();
Subcommand tune_command();
Subcommand deploy_command();
Subcommand rollback_command();
Subcommand load_command();
Subcommand init_command();
Subcommand schema_command();
Subcommand plan_command();
Subcommand generate_command();
Subcommand run_command();
Subcommand reparse_command();
Subcommand merge_command();
Subcommand doctor_command();
Subcommand restore_command();
Subcommand list_command();
Subcommand show_command();
Subcommand best_command();
Subcommand compare_command();
Subcommand status_command();
Subcommand report_command();
Subcommand import_command();
Subcommand export_command();
Subcommand parse_command();
Subcommand topology_command();
Subcommand emulate_command();

/// Parses the arguments and runs the subcommand that they name.
int dispatch(const std::vector<Subcommand>& subcommands, Strings arguments);

/// For the shells: a line for each word that could finish the last of `words`, with a tab and its
/// meaning. Nothing where a file's name is wanted.
std::string complete(const std::vector<Subcommand>& subcommands, const Strings& words);

/// `ibccsweep internal ROLE ...`: the helper processes, which are this same binary.
int run_internal(const Strings& arguments);

}  // namespace ibccsweep
