#include <CLI/CLI.hpp>

#include <algorithm>

#include "cli/subcommand.hpp"
#include "support/log.hpp"
#include "support/terminal.hpp"

namespace ibccsweep {
namespace {

void declare(CLI::App& app, const Flag& flag) {
  if (!flag.is_positional() && flag.value.empty()) {
    app.add_flag(flag.name, flag.help)->disable_flag_override();
    return;
  }
  CLI::Option* option =
      app.add_option(flag.name, flag.help)->required(flag.required)->type_name(flag.value);
  if (flag.repeatable) option->take_all();
  if (flag.repeatable && flag.is_positional()) option->expected(1, -1)->allow_extra_args();
}

Invocation collect(const CLI::App& app, const Subcommand& subcommand) {
  Invocation invocation;
  for (const Flag& flag : subcommand.flags) {
    const std::string name = flag.key();
    const CLI::Option* option = app.get_option(name);
    if (option->count() == 0) continue;
    if (contains(option->results(), "")) throw InputError("{} cannot be empty", name);
    invocation.given.emplace(name, option->results());
  }
  return invocation;
}

}  // namespace

int dispatch(const Subcommands& subcommands, Strings arguments) {
  CLI::App app(
      "Finds InfiniBand congestion control settings that do no harm, and can undo all that it "
      "changes.",
      "ibccsweep");
  app.set_version_flag("--version", "ibccsweep " IBCCSWEEP_VERSION);
  app.require_subcommand(1);
  app.footer(
      "A first answer, which needs no fabric:\n"
      "  ibnetdiscover > fabric.topo\n"
      "  ibccsweep tune fabric.topo -o tuned\n\n"
      "Each command has its own --help, with an example. The manual starts at: man ibccsweep");
  const CLI::Option* verbose = app.add_flag("-v,--verbose")->description(kVerboseHelp);
  const CLI::Option* quiet = app.add_flag("-q,--quiet")->description(kQuietHelp);
  Strings names;
  for (const Subcommand& subcommand : subcommands) {
    CLI::App* parser = app.add_subcommand(subcommand.name, subcommand.summary)->fallthrough();
    parser->footer("Example:\n  ibccsweep " + subcommand.example);
    for (const Flag& flag : subcommand.flags) declare(*parser, flag);
    names.push_back(subcommand.name);
  }

  const auto word = std::ranges::find_if(
      arguments, [](const std::string& argument) { return !argument.starts_with('-'); });
  const auto chosen = word == arguments.end()
                          ? subcommands.end()
                          : std::ranges::find(subcommands, *word, &Subcommand::name);
  if (word != arguments.end() && chosen == subcommands.end()) {
    const std::string hint = did_you_mean(*word, names);
    throw InputError("there is no command \"{}\"{}", printable(*word),
                     hint.empty() ? "; see ibccsweep --help" : hint);
  }
  Strings rest;
  if (const auto dashes = std::ranges::find(arguments, "--");
      dashes != arguments.end() && chosen != subcommands.end() && chosen->takes_command) {
    rest.assign(dashes + 1, arguments.end());
    arguments.erase(dashes, arguments.end());
  }

  try {
    app.parse(Strings(arguments.rbegin(), arguments.rend()));
  } catch (const CLI::CallForHelp&) {
    print(app.help());
    return 0;
  } catch (const CLI::CallForVersion& version) {
    print(std::string(version.what()) + '\n');
    return 0;
  } catch (const CLI::ParseError& error) {
    if (chosen == subcommands.end()) throw InputError("{}; see ibccsweep --help", error.what());
    throw InputError("{}\nExample: ibccsweep {}", error.what(), chosen->example);
  }

  if (verbose->count() > 0) log::set_threshold(log::Level::debug);
  if (quiet->count() > 0) log::set_threshold(log::Level::warning);
  Invocation invocation = collect(*app.get_subcommand(chosen->name), *chosen);
  invocation.rest = std::move(rest);
  return chosen->run(invocation);
}

}  // namespace ibccsweep
