#include "support/process/job_registry.hpp"

#include <unistd.h>

#include "support/error.hpp"
#include "support/hash.hpp"
#include "support/number.hpp"
#include "support/text.hpp"

namespace ibccsweep {

JobRegistry::JobRegistry() : variable_("IBCCSWEEP_JOB_" + random_token()), file_(memory_file()) {
  save();
}

void JobRegistry::enter(pid_t session, bool watched) {
  sessions_[session] = watched;
  save();
}

void JobRegistry::remove(pid_t session) {
  sessions_.erase(session);
  save();
}

void JobRegistry::save() {
  std::string line = variable_;
  for (const auto& [session, watched] : sessions_) {
    line += fmt::format(" {}{}", watched ? "~" : "", session);
  }
  line += '\n';
  // If this write fails, the mark in the environment still finds nearly all of our processes.
  [[maybe_unused]] const ssize_t written = ::pwrite(file_.get(), line.data(), line.size(), 0);
}

ProcessTree JobRegistry::read(int descriptor) {
  const std::string text = read_file(path_of_descriptor(descriptor));
  ProcessTree tree;
  for (const auto word : words(split(text, '\n').front())) {
    const bool watched = word.starts_with('~');
    if (const auto session = to_unsigned(word.substr(watched ? 1 : 0))) {
      tree.sessions.push_back(static_cast<pid_t>(*session));
      if (watched) tree.watched.push_back(tree.sessions.back());
    } else {
      tree.mark = fmt::format("{}=", word);
    }
  }
  return tree;
}

}  // namespace ibccsweep
