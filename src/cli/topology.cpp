#include "campaign/yaml/site_reader.hpp"
#include "cli/subcommand.hpp"
#include "report/export/exports.hpp"
#include "report/table.hpp"
#include "report/terminal/views.hpp"
#include "support/terminal.hpp"

namespace ibccsweep {
namespace {

int summarize_dump(const Invocation& invocation) {
  const Topology topology = load_topology(invocation.at("FILE"));
  print(invocation.has("--json") ? to_json(topology) : to_text(topology));
  return 0;
}

}  // namespace

Subcommand topology_command() {
  return {"topology",
          "Summarize a dump from ibnetdiscover or iblinkinfo",
          "topology fabric.topo",
          {{.name = "FILE",
            .help = "The dump, or '{fat_tree: {radix: 8, levels: 2}}'",
            .required = true},
           json_switch()},
          summarize_dump};
}

}  // namespace ibccsweep
