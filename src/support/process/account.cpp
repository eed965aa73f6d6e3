#include "support/process/account.hpp"

#include <pwd.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/error.hpp"
#include "support/process/programs.hpp"

namespace ibccsweep {

Account::Account(const std::string& name) : name_(name) {
  passwd entry{};
  passwd* found = nullptr;
  std::string strings(1 << 16, '\0');
  ::getpwnam_r(name.c_str(), &entry, strings.data(), strings.size(), &found);
  if (found == nullptr) throw InputError("there is no user {} on {}", printable(name), host_name());
  if (::geteuid() != 0) throw InputError("only root can run jobs as {}", name);
  user_ = entry.pw_uid;
  group_ = entry.pw_gid;
  home_ = entry.pw_dir;
}

bool Account::is_own(const std::string& name) { return name.empty() || name == user_name(); }

Command Account::adopt(Command command) const {
  command.arguments.insert(command.arguments.begin(),
                           {require_tool("setpriv", "util-linux"), fmt::format("--reuid={}", user_),
                            fmt::format("--regid={}", group_), "--init-groups", "--"});
  command.environment.insert({{"HOME", home_},
                              {"USER", name_},
                              {"LOGNAME", name_},
                              {"SSH_AUTH_SOCK", std::nullopt},
                              {"XDG_RUNTIME_DIR", std::nullopt}});
  return command;
}

void Account::share(const Path& directory) const {
  if (::chown(directory.c_str(), static_cast<uid_t>(-1), group_) != 0) return;
  ::chmod(directory.c_str(), FileAccess::of(directory).mode | S_IRWXG | S_ISVTX);
}

}  // namespace ibccsweep
