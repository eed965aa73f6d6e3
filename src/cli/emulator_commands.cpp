// The commands that provide an emulated fabric.

#include <unistd.h>

#include <csignal>

#include "campaign/yaml/site_reader.hpp"
#include "cli/subcommand.hpp"
#include "fabric/emulator/emulator.hpp"
#include "operate/site/emulated_traffic.hpp"
#include "support/log.hpp"
#include "support/process/programs.hpp"
#include "support/signals.hpp"

namespace ibccsweep {
namespace {

int emulate(const Invocation& invocation) {
  if (invocation.rest.empty()) {
    throw InputError(
        "emulate needs a command after --, as in: emulate two-switch.topo -- ibnetdiscover");
  }
  const auto devices_file = invocation.find("--devices");
  const Source devices = devices_file ? load_source(*devices_file) : nullptr;
  if (devices) (void)read_hidden_devices(devices);
  const Emulator emulator(load_topology(invocation.at("TOPOLOGY")), invocation.all("--refuse-cc"));
  if (devices) write_file(emulator.attachment().directory / kHiddenDevicesFile, devices->bytes());
  const EnvironmentChanges& environment = emulator.attachment().environment;

  const auto program = find_program(invocation.rest.front(), environment.at("PATH").value_or(""));
  if (!program) throw InputError("cannot find the program {}", printable(invocation.rest.front()));
  Emulator::check_redirectable(*program);
  if (::access(".", W_OK) != 0) {
    log::warning(
        "this directory is not writable, and programs other than ibccsweep need a writable working "
        "directory to open the emulated fabric; run them from another directory");
  }
  throw_if_interrupted();

  // The command shares our terminal and gets its signals from there. Those that a process sends to
  // us alone are passed on, and we stay until the command has dealt with them.
  const Uninterruptible shield;
  const Child command({.arguments = invocation.rest,
                       .environment = environment,
                       .input = STDIN_FILENO,
                       .output = STDOUT_FILENO,
                       .errors = STDERR_FILENO,
                       .own_session = false,
                       .death_signal = SIGTERM});
  for (;;) {
    if (const auto status = command.wait(after(Seconds(0.02)))) return status->number();
    if (const int signal = take_sent_signal()) command.signal(signal);
  }
}

int load_emulator(const Invocation& invocation) {
  print(feed_emulator(invocation.at("CAMPAIGN"), invocation.find("--workload")));
  return 0;
}

}  // namespace

Subcommands emulator_commands() {
  return {
      {"emulate",
       "Run a command on an emulated fabric that has CC, and no subnet manager yet",
       "emulate fabric.topo -- ibccsweep run campaign.yaml -o results --yes",
       {{.name = "TOPOLOGY",
         .help = "An ibnetdiscover dump, or '{fat_tree: {radix: 8, levels: 2}}'. Follow it with -- "
                 "and the command to run",
         .required = true},
        {.name = "--refuse-cc",
         .help = "A node that answers CC MADs with \"unsupported\"; may be repeated",
         .value = "NODE",
         .repeatable = true},
        {"--devices", "How the devices differ from the packet model's; programs are not told",
         "FILE"}},
       emulate,
       true},
      {"load",
       "Make an emulated fabric's counters rise as if a campaign's flows ran, to try out hotspots",
       "load campaign.yaml",
       {campaign_argument(),
        {"--workload", "The workload to imitate; default: the first that has flows", "NAME"}},
       load_emulator},
  };
}

}  // namespace ibccsweep
