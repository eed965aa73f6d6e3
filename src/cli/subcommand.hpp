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
  /// Returns the last of the flag's names, such as `--output` of `-o,--output`.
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

  /// Returns the value of an option that takes a whole number, if the option was given.
  [[nodiscard]] std::optional<std::uint64_t> integer(const std::string& name, std::uint64_t min,
                                                     std::uint64_t max) const {
    return has(name) ? std::optional(parse_integer(name, at(name), min, max)) : std::nullopt;
  }
  /// Returns the value of an option that takes a share, as `95%` or `0.95`, if it was given.
  [[nodiscard]] std::optional<double> share(const std::string& name) const {
    return has(name) ? std::optional(parse_share(name, at(name))) : std::nullopt;
  }

  /// Remarks on a result go to standard error if they would spoil JSON on standard output.
  [[nodiscard]] Stream text_stream() const { return has("--json") ? Stream::err : Stream::out; }

  /// Returns the files that `CAMPAIGN`, `--site` and `--base` name.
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

using Subcommands = std::vector<Subcommand>;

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

// Each group of commands has a file of the same name.
Subcommand hotspots_command();
Subcommands site_commands();
Subcommands campaign_commands();
Subcommands run_commands();
Subcommands result_commands();
Subcommands import_commands();
Subcommands emulator_commands();

/// Parses the arguments and runs the subcommand that they name.
int dispatch(const Subcommands& subcommands, Strings arguments);

/// Returns a line for each word that could finish the last of `words`, with a tab and its meaning,
/// for a shell's completion. The text is empty where a file's name is wanted.
std::string complete(const Subcommands& subcommands, const Strings& words);

}  // namespace ibccsweep
