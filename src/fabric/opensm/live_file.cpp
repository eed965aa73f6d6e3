#include "fabric/opensm/live_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include "formats/config_file.hpp"
#include "formats/provenance.hpp"
#include "support/error.hpp"
#include "support/hash.hpp"
#include "support/log.hpp"

namespace ibccsweep {
namespace {

constexpr std::string_view kOriginal = "original";
constexpr std::string_view kWritten = "written";

}  // namespace

LiveFile LiveFile::read(const Path& path) {
  const LiveFile file{canonical(path), read_file(path), FileAccess::of(path)};
  file.check_swappable();
  return file;
}

LiveFile LiveFile::read_or_reserve(const Path& path, const FileAccess& otherwise) {
  if (exists(path)) return read(path);
  if (is_symlink(path)) throw InputError("{} is a link that leads nowhere", path.string());
  const LiveFile file{weakly_canonical(path), std::nullopt, otherwise};
  file.check_swappable();
  return file;
}

void LiveFile::check_swappable() const {
  if (bytes && is_ours(*bytes)) {
    throw InputError("{} is a trial's config, left by a run whose journal is gone; {}",
                     path.string(),
                     exists(beside(kOriginal))
                         ? fmt::format("move {} back in its place", beside(kOriginal).string())
                         : "delete it");
  }
  if (::access(path.parent_path().c_str(), W_OK) != 0) {
    throw InputError("cannot swap {}: {}", path.string(),
                     errno == ENOENT ? "there is no such directory"
                                     : "we cannot write to its directory; run as root");
  }
}

bool LiveFile::is_ours(std::string_view text) const {
  const std::string list = try_read_file(beside(kWritten)).value_or("");
  return list.find(digest(text)) != std::string::npos ||
         (rewritten && list.find(digest_of_meaning(text)) != std::string::npos);
}

void LiveFile::note_as_ours(std::string_view text) const {
  const Descriptor list =
      open_file(beside(kWritten), O_WRONLY | O_CREAT | O_APPEND | O_NOFOLLOW, 0600);
  write_all(list.get(), digest(text) + (rewritten ? ' ' + digest_of_meaning(text) : "") + '\n',
            beside(kWritten));
  sync_file(list.get(), beside(kWritten));
}

std::string LiveFile::digest_of_meaning(std::string_view text) const {
  const auto config = try_parse_config(text);
  if (!config) return digest(text);
  return digest_of_meanings(
      *config, [&](const Option& option) { return rewritten && contains(*rewritten, option.key); });
}

std::string LiveFile::accept_rewrite(const std::string& installed) {
  std::string found = try_read_file(path).value_or(installed);
  const auto now = found != installed ? try_parse_config(found) : std::nullopt;
  if (!now) return installed;
  const ConfigFile ours = try_parse_config(installed).value();
  const Strings changed_by_us = ours.options_unlike(try_parse_config(bytes.value_or("")).value());
  Strings undone;
  for (const std::string& key : now->options_unlike(ours)) {
    if (contains(changed_by_us, key)) {
      undone.push_back(key);
    } else if (!contains(rewritten.value_or(Strings()), key)) {
      return installed;  // This is someone's edit.
    }
  }
  if (!rewritten) rewritten.emplace();
  note_as_ours(found);
  if (undone.empty()) return found;
  throw Error(
      "the site's restart command has rewritten {} in {}, so OpenSM does not have our value; UFM "
      "does that to the options that it takes from its own settings",
      join_some(undone, 6), path.string());
}

Path LiveFile::beside(std::string_view suffix) const {
  return path.parent_path() / fmt::format(".{}.ibccsweep-{}", path.filename().string(), suffix);
}

void LiveFile::rescue_foreign_version() const {
  const auto found = try_read_file(path);
  if (!found || is_ours(*found)) return;
  for (const auto& version : {bytes, deployed}) {
    if (found == version) return;
    // The site's manager may have rewritten that version without changing its meaning.
    if (version && rewritten && digest_of_meaning(*found) == digest_of_meaning(*version)) return;
  }
  const Path kept = path.string() + ".displaced-" + digest(*found).substr(0, 8);
  if (::link(path.c_str(), kept.c_str()) != 0 && !exists(kept)) replace_file(kept, *found, access);
  log::warning("someone changed {} while ibccsweep had replaced it; that version is kept as {}",
               path.string(), kept.string());
}

void LiveFile::swap_in(std::string_view text) const {
  rescue_foreign_version();
  if (bytes && try_read_file(beside(kOriginal)) != bytes) {
    discard(beside(kOriginal));
    const bool linked =
        try_read_file(path) == bytes && ::link(path.c_str(), beside(kOriginal).c_str()) == 0;
    if (!linked) replace_file(beside(kOriginal), *bytes, access);
  }
  if (text != bytes && text != deployed) note_as_ours(text);
  replace_file(path, text, access);
}

void LiveFile::drop_original() const {
  discard(beside(kOriginal));
  discard(beside(kWritten));
}

void LiveFile::put_back() const {
  if (!bytes && !exists(path.parent_path())) return;
  rescue_foreign_version();
  if (!bytes) {
    remove(path);
  } else if (try_read_file(beside(kOriginal)) == bytes) {
    rename(beside(kOriginal), path);
  } else if (try_read_file(path) != bytes) {
    replace_file(path, *bytes, access);
  }
  sync_directory(path.parent_path());
  for (const auto suffix : {kOriginal, kWritten, std::string_view("new")}) discard(beside(suffix));
}

}  // namespace ibccsweep
