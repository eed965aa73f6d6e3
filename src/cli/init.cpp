#include "campaign/starters/starter.hpp"
#include "cli/subcommand.hpp"
#include "operate/tune/tune.hpp"
#include "support/terminal.hpp"

namespace ibccsweep {
namespace {

int write_starter(const Invocation& invocation) {
  const std::string name = invocation.find("TEMPLATE").value_or(Starter::kDefault);
  const bool is_template = contains(Starter::names(), lower(Path(name).stem().native())) &&
                           (!Path(name).has_extension() || name.ends_with(".yaml"));
  const bool is_dump = !is_template && (name.starts_with('{') || std::filesystem::exists(name));
  const Starter starter = is_dump ? Starter(tuning::starter_files({name})) : Starter(name);
  const auto directory = invocation.find("--output");
  const Strings names = starter.write(directory.value_or("."));
  print(fmt::format("Wrote {}. Next{}:\n{}", join(names, ", "),
                    directory ? ", in " + *directory : "", starter.next_steps()));
  return 0;
}

}  // namespace

Subcommand init_command() {
  return {"init",
          "Write a commented campaign and site to start from",
          "init victim -o study",
          {{.name = "TEMPLATE",
            .help = fmt::format("An ibnetdiscover dump, or one of {}; default {}",
                                join(Starter::names(), ", "), Starter::kDefault),
            .offers = Starter::names()},
           {"-o,--output", "Where to write; default: here", "DIR"}},
          write_starter};
}

}  // namespace ibccsweep
