#include "cli/program.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <csignal>
#include <span>

#include "cli/subcommand.hpp"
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

int run(const Strings& arguments) {
  const bool internal = !arguments.empty() && arguments.front() == "internal";
  if (internal && (arguments.size() < 3 || arguments[1] != "complete")) {
    return run_internal(arguments);
  }

  const std::vector<Subcommand> subcommands{
      inspect_command(),  hotspots_command(), tune_command(),     deploy_command(),
      rollback_command(), init_command(),     plan_command(),     generate_command(),
      run_command(),      reparse_command(),  merge_command(),    doctor_command(),
      restore_command(),  status_command(),   list_command(),     show_command(),
      best_command(),     compare_command(),  report_command(),   export_command(),
      import_command(),   parse_command(),    topology_command(), emulate_command(),
      load_command(),     schema_command()};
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
