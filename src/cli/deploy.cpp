#include "operate/site/deploy.hpp"

#include "cli/subcommand.hpp"

namespace ibccsweep {
namespace {

int install_config(const Invocation& invocation) {
  print(deploy({invocation.at("CONF"), invocation.at("--site"), invocation.has("--yes"),
                invocation.has("--unmeasured")}));
  return 0;
}

}  // namespace

Subcommand deploy_command() {
  return {
      "deploy",
      "Install a config for good, verify every port, and undo it if that fails",
      "deploy tuned/tuned.conf --site site.yaml",
      {{.name = "CONF", .help = "The opensm.conf that tune or best has written", .required = true},
       {"--site", "The site file", "FILE", true},
       {"-y,--yes", "Do not ask first"},
       {"--unmeasured",
        "Accept settings that were only simulated, or were edited after they were judged"}},
      install_config};
}

}  // namespace ibccsweep
