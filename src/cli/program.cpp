#include "cli/program.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <csignal>
#include <span>

#include "cli/subcommand.hpp"
#include "fabric/emulator/service.hpp"
#include "fabric/mad/mad_helper.hpp"
#include "fabric/mad/verbs_probe.hpp"
#include "fabric/restore/guardian.hpp"
#include "support/log.hpp"
#include "support/signals.hpp"
#include "support/terminal.hpp"

namespace ibccsweep {
namespace {

constexpr int kFailed = 1;
constexpr int kBadInput = 2;
constexpr int kNotRestored = 3;
constexpr int kSignalled = 128;

/// If a standard stream were closed, the first file that we open would take its place.
void fill_standard_streams() {
  for (int fd = 0; fd <= STDERR_FILENO; ++fd) {
    if (::fcntl(fd, F_GETFD) < 0) ::open("/dev/null", O_RDWR);
  }
}

/// Serves `ibccsweep internal ROLE ...`, by which this binary runs its own helper processes.
int run_internal(const Strings& arguments) {
  const std::string role = arguments.size() > 2 ? arguments[1] : "";
  const auto port_at = [&](std::size_t index) {
    return static_cast<unsigned>(parse_integer("port", arguments.at(index), 0, Node::kMaxPorts));
  };

  if (role == "mad-helper") {
    serve_mads(arguments.size() > 3 ? arguments[3] : "", port_at(2));
  } else if (role == "emulator" && arguments.size() > 3) {
    serve_emulator({arguments[2]}, arguments[3], {arguments.begin() + 4, arguments.end()});
  } else if (role == "guardian") {
    serve_as_guardian({arguments.begin() + 2, arguments.end()});
  } else if (role == "verbs-probe") {
    print(probe_verbs(arguments[2], port_at(3)) + '\n');
  } else {
    throw InputError(
        "`internal` is for ibccsweep's own helper processes; see ibccsweep --help for the "
        "commands");
  }
  return 0;
}

int run(const Strings& arguments) {
  const bool internal = !arguments.empty() && arguments.front() == "internal";
  if (internal && (arguments.size() < 3 || arguments[1] != "complete")) {
    return run_internal(arguments);
  }

  Subcommands subcommands;
  for (const auto group : {site_commands, campaign_commands, run_commands, result_commands,
                           import_commands, emulator_commands}) {
    std::ranges::move(group(), std::back_inserter(subcommands));
  }
  if (!internal) return dispatch(subcommands, arguments);
  print(complete(subcommands, {arguments.begin() + 2, arguments.end()}));
  return 0;
}

int fail(int status, const std::exception& error) {
  log::fatal(error.what());
  return status;
}

}  // namespace

int run_program(int argc, char** argv) {
  try {
    fill_standard_streams();
    catch_stop_signals();
    const auto arguments = std::span(argv, argc).subspan(1);
    return run({arguments.begin(), arguments.end()});
  } catch (const Interrupted& interruption) {
    return kSignalled + interruption.signal;
  } catch (const InputError& error) {
    return fail(kBadInput, error);
  } catch (const RestoreError& error) {
    return fail(kNotRestored, error);
  } catch (const std::exception& error) {
    return fail(kFailed, error);
  }
}

}  // namespace ibccsweep
