#include "support/process/cleanup_note.hpp"

#include <fcntl.h>
#include <unistd.h>

#include "support/error.hpp"
#include "support/log.hpp"
#include "support/process/job.hpp"
#include "support/signals.hpp"

namespace ibccsweep {
namespace {

// A command is a run of fields, each a letter and then text up to a NUL: `d`irectory, `a`rgument,
// `e`nvironment entry, `u`nset variable, and last an empty `z` that marks the command as complete.
std::string note_field(char kind, const std::string& text) { return kind + text + '\0'; }

std::vector<Command> read_note(std::string_view text) {
  std::vector<Command> commands;
  Command command;
  for (const auto field : words(text, std::string_view("\0", 1))) {
    const std::string rest(field.substr(1));
    const std::size_t equals = rest.find('=');
    if (field.front() == 'd') command.directory = rest;
    if (field.front() == 'a') command.arguments.push_back(rest);
    if (field.front() == 'e') command.environment[rest.substr(0, equals)] = rest.substr(equals + 1);
    if (field.front() == 'u') command.environment[rest] = std::nullopt;
    if (field.front() == 'z') commands.insert(commands.begin(), std::exchange(command, {}));
  }
  return commands;
}

}  // namespace

CleanupNote::CleanupNote(std::optional<Path> file)
    : file_(std::move(file)),
      note_(file_ ? open_file(*file_, O_RDWR | O_CREAT | O_TRUNC, 0600) : memory_file()) {}

CleanupNote::~CleanupNote() {
  if (file_) discard(*file_);
}

off_t CleanupNote::add(const Command& command) const {
  std::string text = note_field('d', command.directory);
  for (const std::string& argument : command.arguments) text += note_field('a', argument);
  for (const auto& [name, value] : command.environment) {
    text += value ? note_field('e', name + '=' + *value) : note_field('u', name);
  }
  const Path name = file_.value_or("the cleanup note");
  const off_t before = ::lseek(note_.get(), 0, SEEK_END);
  write_all(note_.get(), text + note_field('z', ""), name);
  sync_file(note_.get(), name);
  return before;
}

void CleanupNote::cut_back_to(off_t size_before) const {
  if (::ftruncate(note_.get(), size_before) != 0) throw_errno("cannot clear the cleanup note");
}

void CleanupNote::run_pending(const Path& file) {
  const Uninterruptible shield;
  auto commands = read_note(try_read_file(file).value_or(""));
  for (Command& command : commands) {
    log::info("running the cleanup of a workload that was cut off before it could clean up");
    try {
      if (!is_directory(command.directory)) command.directory = "/";
      const Captured result = capture(command, kCleanupTimeout);
      if (!result.ok()) log::warning("the cleanup command {}", result.complaint());
    } catch (const std::runtime_error& error) {
      log::warning("the cleanup failed: {}", error.what());
    }
  }
  std::error_code ignored;
  if (!commands.empty()) resize_file(file, 0, ignored);
}

}  // namespace ibccsweep
