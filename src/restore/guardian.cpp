#include "restore/guardian.hpp"

#include <fcntl.h>
#include <unistd.h>

#include "restore/restore.hpp"
#include "support/log.hpp"
#include "support/signals.hpp"

namespace ibccsweep {

using namespace std::chrono_literals;

Guardian::Guardian(const Ledger& ledger, const Path& log_file, const std::optional<Charge>& charge)
    : command_{.arguments = {absolute(log_file), std::to_string(ledger.descriptor())},
               .errors = STDERR_FILENO,
               .inherit = {ledger.descriptor()}} {
  if (charge) {
    command_.arguments.insert(command_.arguments.end(),
                              {charge->files.journal(), std::to_string(charge->lock)});
    command_.inherit.push_back(charge->lock);
  }
  ensure_alive();
}

Guardian::~Guardian() {
  if (process_) (void)process_->channel().send("dismissed");
}

void Guardian::ensure_alive() {
  if (process_ && !process_->process().status()) return;
  if (process_) log::warning("the guardian process has died; starting another");
  process_.emplace("guardian", command_, 5s);
  // Until it has answered, a SIGTERM meant for all of us would still kill it.
  if (!process_->channel().receive(after(30s))) throw Error("the guardian process did not start");
}

void serve_as_guardian(const Strings& arguments) {
  const Uninterruptible shield;
  const bool has_charge = arguments.size() == 4;
  const int ledger = std::stoi(arguments.at(1));
  // A subnet manager that we restart must not inherit the lock, or it would hold it for good.
  ::fcntl(ledger, F_SETFD, FD_CLOEXEC);
  if (has_charge) ::fcntl(std::stoi(arguments.at(3)), F_SETFD, FD_CLOEXEC);

  const Channel channel = Channel::inherited();
  if (channel.send("") && channel.receive()) return;

  if (std::filesystem::exists(arguments.at(0))) log::copy_to(arguments.at(0));
  log::warning("the run was killed; its guardian is cleaning up");
  Ledger::read(ledger).end(2s);
  if (!has_charge) return;
  const StateFiles files{Path(arguments.at(2))};
  discard(files.opensm());
  restore(files);
}

}  // namespace ibccsweep
