#include "process/ledger.hpp"

#include <unistd.h>

#include "support/error.hpp"
#include "support/hash.hpp"
#include "support/number.hpp"
#include "support/text.hpp"

namespace ibccsweep {

Ledger::Ledger() : variable_("IBCCSWEEP_JOB_" + random_token()), file_(memory_file()) { save(); }

void Ledger::enter(pid_t session, bool tethered) {
  sessions_[session] = tethered;
  save();
}

void Ledger::strike(pid_t session) {
  sessions_.erase(session);
  save();
}

void Ledger::save() {
  std::string line = variable_;
  for (const auto& [session, tethered] : sessions_) {
    line += fmt::format(" {}{}", tethered ? "~" : "", session);
  }
  line += '\n';
  // If this fails, the mark still finds nearly everything.
  [[maybe_unused]] const ssize_t written = ::pwrite(file_.get(), line.data(), line.size(), 0);
}

Family Ledger::read(int descriptor) {
  const std::string text = read_file(path_of_descriptor(descriptor));
  Family family;
  for (const auto word : words(split(text, '\n').front())) {
    const bool tethered = word.starts_with('~');
    if (const auto session = to_unsigned(word.substr(tethered ? 1 : 0))) {
      family.sessions.push_back(static_cast<pid_t>(*session));
      if (tethered) family.tethered.push_back(family.sessions.back());
    } else {
      family.mark = fmt::format("{}=", word);
    }
  }
  return family;
}

}  // namespace ibccsweep
