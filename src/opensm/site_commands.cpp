#include "opensm/site_commands.hpp"

#include "process/job.hpp"
#include "support/log.hpp"
#include "support/number.hpp"
#include "support/signals.hpp"

namespace ibccsweep {

SiteOpenSm::SiteOpenSm(SiteCommands commands, LiveFile file, ConfigFile base, Path errand_file)
    : commands_(std::move(commands)),
      file_(std::move(file)),
      base_(std::move(base)),
      errand_file_(std::move(errand_file)) {}

void SiteOpenSm::run(std::string_view name, const Strings& arguments,
                     const std::function<void()>& meanwhile) const {
  // Half a restart leaves the fabric with no subnet manager.
  const Uninterruptible shield;
  log::debug("running the site's {} command", name);
  const auto note_errand = [&](pid_t id) {
    try {
      write_file(errand_file_, fmt::format("{} {}", id, process_birth(id).value_or("")));
    } catch (const Error& error) {  // a full disk must not stop a restore
      log::debug("{}", error.what());
    }
  };
  const Path directory = exists(commands_.directory) ? commands_.directory : "/";
  const Captured result = capture({.arguments = arguments, .directory = directory},
                                  commands_.timeout, {note_errand, meanwhile});
  discard(errand_file_);
  if (!result.ok()) {
    throw Error("the site's {} command {}", name, base_.redactor()(result.complaint()));
  }
}

void SiteOpenSm::await_errand() const {
  const std::string note = try_read_file(errand_file_).value_or("");
  const auto errand = words(note);
  if (errand.size() != 2) return;
  const auto id = static_cast<pid_t>(to_unsigned(errand[0]).value_or(0));
  const Deadline deadline = after(commands_.timeout);
  for (const Backoff backoff; process_birth(id) == errand[1] && !passed(deadline);) backoff.pause();
}

}  // namespace ibccsweep
