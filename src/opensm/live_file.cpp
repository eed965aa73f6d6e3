#include "opensm/live_file.hpp"

#include <unistd.h>

#include "support/error.hpp"
#include "support/hash.hpp"
#include "support/log.hpp"

namespace ibccsweep {
namespace {

constexpr std::string_view kBanner =
    "# Written by ibccsweep for one trial. `ibccsweep restore` puts the original back. ";
constexpr std::string_view kOriginal = "original";

/// The banner ends in a digest of the rest, so that an edit to our file can be told from our file.
std::string with_banner(std::string_view text) {
  return fmt::format("{}{}\n{}", kBanner, digest(text), text);
}

bool is_ours(std::string_view text) {
  return text == with_banner(text.substr(text.find('\n') + 1));
}

}  // namespace

LiveFile LiveFile::read(const Path& path) {
  LiveFile file{canonical(path), read_file(path), FileAccess::of(path)};
  if (file.bytes.starts_with(kBanner)) {
    throw InputError(
        "{} is a trial's config, left by a run whose journal is gone; move {} back in its place",
        file.path.string(), file.beside(kOriginal).string());
  }
  if (::access(file.path.parent_path().c_str(), W_OK) != 0) {
    throw InputError("cannot swap {}: its directory is not writable for us; run as root",
                     file.path.string());
  }
  return file;
}

Path LiveFile::beside(std::string_view suffix) const {
  return path.parent_path() / fmt::format(".{}.ibccsweep-{}", path.filename().string(), suffix);
}

void LiveFile::rescue_foreign_version() const {
  const auto found = try_read_file(path);
  if (!found || *found == bytes || is_ours(*found)) return;
  const Path kept = path.string() + ".displaced-" + digest(*found).substr(0, 8);
  if (::link(path.c_str(), kept.c_str()) != 0 && !exists(kept)) replace_file(kept, *found, access);
  log::warning("someone changed {} during the run; that version is kept as {}", path.string(),
               kept.string());
}

void LiveFile::swap_in(std::string_view text) const {
  rescue_foreign_version();
  if (try_read_file(beside(kOriginal)) != bytes) {
    discard(beside(kOriginal));
    const bool linked =
        try_read_file(path) == bytes && ::link(path.c_str(), beside(kOriginal).c_str()) == 0;
    if (!linked) replace_file(beside(kOriginal), bytes, access);
  }
  replace_file(path, with_banner(text), access);
}

void LiveFile::put_back() const {
  if (try_read_file(path) != bytes) {
    rescue_foreign_version();
    if (try_read_file(beside(kOriginal)) == bytes) {
      rename(beside(kOriginal), path);
      sync_directory(path.parent_path());
    } else {
      replace_file(path, bytes, access);
    }
  }
  discard(beside(kOriginal));
  discard(beside("new"));
}

}  // namespace ibccsweep
