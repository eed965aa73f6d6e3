#include "support/process/spawn.hpp"

#include <boost/process/child.hpp>
#include <boost/process/env.hpp>
#include <boost/process/environment.hpp>
#include <boost/process/error.hpp>
#include <boost/process/exe.hpp>
#include <boost/process/extend.hpp>
#include <boost/process/posix.hpp>
#include <fcntl.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <csignal>

#include "support/error.hpp"
#include "support/process/programs.hpp"

namespace ibccsweep {
namespace {

namespace bp = boost::process;

bp::environment environment_with(const EnvironmentChanges& changes) {
  bp::environment environment = boost::this_process::environment();
  for (const auto& [name, value] : changes) {
    if (value) {
      environment.set(name, *value);
    } else {
      environment.erase(name);
    }
  }
  return environment;
}

Path locate(const Command& command) {
  const std::string& name = command.arguments.at(0);
  if (contains(name, '/')) return name;
  const auto changed = command.environment.find("PATH");
  const auto found = find_program(name, with_system_directories(changed != command.environment.end()
                                                                    ? changed->second
                                                                    : environment_value("PATH")));
  if (!found) throw Error("cannot start {}: it is not on the PATH", printable(name));
  return *found;
}

/// Sets up the session, the death signal and default signal handling between vfork and exec, where
/// only system calls are safe. It also replaces Boost.Process's `args`, whose path in argv[0]
/// mpirun takes for an option, and its `start_dir`, which ignores a failure.
class ChildSetup : public bp::extend::handler {
 public:
  explicit ChildSetup(const Command& command)
      : command_(command), argument_text_(command.arguments) {
    for (std::string& text : argument_text_) arguments_.push_back(text.data());
    arguments_.push_back(nullptr);
  }

  template <typename Executor>
  void on_exec_setup(Executor& executor) {
    executor.cmd_line = arguments_.data();
    if (command_.own_session) ::setsid();
    if (command_.death_signal != 0) {
      ::prctl(PR_SET_PDEATHSIG, command_.death_signal);
      if (::getppid() != parent_) ::_exit(1);
    }
    for (const int number : {SIGPIPE, SIGXFSZ}) (void)std::signal(number, SIG_DFL);
    for (const int fd : command_.inherit) ::fcntl(fd, F_SETFD, 0);
    if (!command_.directory.empty() && ::chdir(command_.directory.c_str()) != 0) {
      executor.exe = "";  // fails the exec, rather than run in the wrong directory
    }
  }

 private:
  const Command& command_;
  Strings argument_text_;
  std::vector<char*> arguments_;
  pid_t parent_ = ::getpid();
};

}  // namespace

pid_t spawn(const Command& command) {
  const Descriptor null = open_file("/dev/null", O_RDWR);
  const auto bind = [&](int stream, int fd) {
    return bp::posix::fd.bind(stream, fd == Command::kNull ? null.get() : fd);
  };
  ChildSetup setup(command);
  try {
    // vfork copies no page tables, so a trial costs the same however much we hold in memory.
    bp::child child(bp::exe = locate(command).string(), environment_with(command.environment),
                    bind(STDIN_FILENO, command.input), bind(STDOUT_FILENO, command.output),
                    bind(STDERR_FILENO, command.errors), setup, bp::posix::use_vfork);
    child.detach();
    return child.id();
  } catch (const bp::process_error& error) {
    const bool bad_interpreter = error.code() == std::errc::no_such_file_or_directory &&
                                 find_program(command.arguments.at(0));
    throw Error("cannot start {}: {}", printable(command.arguments.at(0)),
                bad_interpreter ? "its interpreter is missing; does its #! line end in CRLF?"
                                : error.code().message());
  }
}

}  // namespace ibccsweep
