#include "campaign/starters/schema.hpp"

#include "cli/subcommand.hpp"
#include "support/terminal.hpp"

namespace ibccsweep {
namespace {

int print_schema(const Invocation& invocation) {
  print(json_schema(kFileKinds.parse("KIND", invocation.find("KIND").value_or("campaign"))));
  return 0;
}

}  // namespace

Subcommand schema_command() {
  return {"schema",
          "Print the JSON Schema of campaign or site files, for an editor",
          "schema site > site.schema.json",
          {{.name = "KIND", .help = "campaign (the default) or site", .offers = kFileKinds.all()}},
          print_schema};
}

}  // namespace ibccsweep
