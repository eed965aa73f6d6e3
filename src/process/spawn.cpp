#include "process/spawn.hpp"

#include <boost/process/child.hpp>
#include <boost/process/error.hpp>
#include <boost/process/exe.hpp>
#include <boost/process/extend.hpp>
#include <boost/process/posix.hpp>
#include <fcntl.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <csignal>

#include "process/programs.hpp"
#include "support/error.hpp"

namespace ibccsweep {
namespace {

namespace bp = boost::process;

std::vector<char*> pointers_to(Strings& strings) {
  std::vector<char*> pointers;
  for (std::string& text : strings) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

Strings environment_with(const EnvironmentChanges& changes) {
  Strings entries;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    if (!changes.contains(std::string(text.substr(0, text.find('='))))) entries.emplace_back(text);
  }
  for (const auto& [name, value] : changes) {
    if (value) entries.push_back(name + '=' + *value);
  }
  return entries;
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

/// Prepares the child between vfork and exec, where only system calls are safe.
class Setup : public bp::extend::handler {
 public:
  explicit Setup(const Command& command)
      : command_(command),
        argument_text_(command.arguments),
        environment_text_(environment_with(command.environment)),
        arguments_(pointers_to(argument_text_)),
        environment_(pointers_to(environment_text_)) {}

  template <typename Executor>
  void on_exec_setup(Executor& executor) {
    executor.cmd_line = arguments_.data();
    executor.env = environment_.data();

    if (command_.own_session) ::setsid();
    if (command_.death_signal != 0) {
      ::prctl(PR_SET_PDEATHSIG, command_.death_signal);
      if (::getppid() != parent_) ::_exit(1);
    }
    for (const int number : {SIGPIPE, SIGXFSZ}) (void)std::signal(number, SIG_DFL);
    for (const int fd : command_.inherit) ::fcntl(fd, F_SETFD, 0);
    redirect(command_.input, STDIN_FILENO);
    redirect(command_.output, STDOUT_FILENO);
    redirect(command_.errors, STDERR_FILENO);
    if (!command_.directory.empty() && ::chdir(command_.directory.c_str()) != 0) {
      executor.exe = "";  // fails the exec, rather than run in the wrong directory
    }
  }

 private:
  void redirect(int from, int to) const { ::dup2(from == Command::kNull ? null_.get() : from, to); }

  const Command& command_;
  Strings argument_text_;
  Strings environment_text_;
  std::vector<char*> arguments_;
  std::vector<char*> environment_;
  Descriptor null_ = open_file("/dev/null", O_RDWR);
  pid_t parent_ = ::getpid();
};

}  // namespace

pid_t spawn(const Command& command) {
  Setup setup(command);
  try {
    // vfork copies no page tables, so a trial costs the same however much we hold in memory.
    bp::child child(bp::exe = locate(command).string(), setup, bp::posix::use_vfork);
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
