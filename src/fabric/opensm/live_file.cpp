#include "fabric/opensm/live_file.hpp"

#include <fcntl.h>
#include <unistd.h>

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
                                     : "its directory is not writable for us; run as root");
  }
}

bool LiveFile::is_ours(std::string_view text) const {
  return try_read_file(beside(kWritten)).value_or("").find(digest(text)) != std::string::npos;
}

Path LiveFile::beside(std::string_view suffix) const {
  return path.parent_path() / fmt::format(".{}.ibccsweep-{}", path.filename().string(), suffix);
}

void LiveFile::rescue_foreign_version() const {
  const auto found = try_read_file(path);
  if (!found || *found == bytes || *found == deployed || is_ours(*found)) return;
  const Path kept = path.string() + ".displaced-" + digest(*found).substr(0, 8);
  if (::link(path.c_str(), kept.c_str()) != 0 && !exists(kept)) replace_file(kept, *found, access);
  log::warning("someone changed {} meanwhile; that version is kept as {}", path.string(),
               kept.string());
}

void LiveFile::swap_in(std::string_view text) const {
  rescue_foreign_version();
  if (bytes && try_read_file(beside(kOriginal)) != bytes) {
    discard(beside(kOriginal));
    const bool linked =
        try_read_file(path) == bytes && ::link(path.c_str(), beside(kOriginal).c_str()) == 0;
    if (!linked) replace_file(beside(kOriginal), *bytes, access);
  }
  if (text != bytes && text != deployed) {
    const Descriptor list =
        open_file(beside(kWritten), O_WRONLY | O_CREAT | O_APPEND | O_NOFOLLOW, 0600);
    write_all(list.get(), digest(text) + '\n', beside(kWritten));
    sync_file(list.get(), beside(kWritten));
  }
  replace_file(path, text, access);
}

void LiveFile::drop_original() const { discard(beside(kOriginal)); }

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
