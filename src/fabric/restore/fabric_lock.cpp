#include "fabric/restore/fabric_lock.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "support/error.hpp"
#include "support/log.hpp"
#include "support/number.hpp"
#include "support/process/process_tree.hpp"
#include "support/signals.hpp"

namespace ibccsweep {
namespace {

/// The lock file has three lines: the holder's process id, its birth, and words for people.
std::optional<std::string> living_holder(const Path& file) {
  const std::string text = try_read_file(file).value_or("");
  const auto lines = split(text, '\n');
  if (lines.size() < 3) return std::nullopt;
  const auto id = static_cast<pid_t>(to_unsigned(lines[0]).value_or(0));
  if (process_birth(id) != lines[1]) return std::nullopt;
  return fmt::format("process {} {}", id, lines[2]);
}

}  // namespace

Path state_directory() {
  if (const auto emulator = environment_value(kEmulatedVariable)) return Path(*emulator) / "state";
  if (const auto chosen = environment_value("IBCCSWEEP_STATE_DIR")) {
    return std::filesystem::absolute(*chosen);
  }
  // The same for every user, or two of them could each hold "the" lock.
  return "/var/lib/ibccsweep";
}

bool inside_emulator() { return environment_value(kEmulatedVariable).has_value(); }

Attachment local_attachment(const std::string& device, unsigned port) {
  const auto emulator = environment_value(kEmulatedVariable);
  if (!emulator) return {device, port};
  return {.directory = std::filesystem::is_directory(*emulator) ? *emulator : ""};
}

std::vector<StateFiles> StateFiles::pending(const Path& directory) {
  std::vector<StateFiles> found;
  if (!exists(directory)) return found;
  for (const auto& entry : std::filesystem::directory_iterator(directory)) {
    if (entry.path().extension() == ".journal") found.emplace_back(entry.path());
  }
  return found;
}

FabricLock::FabricLock(const StateFiles& files, const std::string& purpose) {
  try {
    create_directories(files.stem.parent_path());
    file_ = open_file(files.lock(), O_RDWR | O_CREAT, 0664);
  } catch (const std::runtime_error& error) {
    throw InputError(
        "{}; run as root, or set IBCCSWEEP_STATE_DIR to a local directory that survives a reboot",
        error.what());
  }

  const Deadline speak_up = after(Seconds(0.2));
  bool said = false;
  for (const Backoff backoff; ::flock(file_.get(), LOCK_EX | LOCK_NB) != 0; backoff.pause()) {
    if (errno != EWOULDBLOCK) throw_errno("cannot lock " + files.lock().string());
    if (const auto other = living_holder(files.lock())) {
      throw InputError("port {} is in use by {}; only one run at a time can change a fabric",
                       files.stem.filename().string(), *other);
    }
    if (passed(speak_up) && !std::exchange(said, true)) {
      log::info("waiting for the guardian of a killed run to restore the fabric");
    }
  }

  // Overwritten in place and best effort, so that a restore can take the lock on a full disk.
  const std::string signature = fmt::format(
      "{}\n{}\nof {}, since {}: {}\n", ::getpid(), process_birth(::getpid()).value_or(""),
      user_name(), format_timestamp(std::chrono::system_clock::now()), printable(purpose));
  [[maybe_unused]] const ssize_t written =
      ::pwrite(file_.get(), signature.data(), signature.size(), 0);
}

std::optional<std::string> FabricLock::holder(const StateFiles& files) {
  const Descriptor file(::open(files.lock().c_str(), O_RDONLY | O_CLOEXEC));
  if (!file || ::flock(file.get(), LOCK_SH | LOCK_NB) == 0) return std::nullopt;
  return living_holder(files.lock()).value_or("the guardian of a killed run");
}

}  // namespace ibccsweep
