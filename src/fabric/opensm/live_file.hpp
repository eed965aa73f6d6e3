#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "support/files.hpp"
#include "support/text.hpp"

namespace ibccsweep {

/// One of the site's own files, which we swap for ours and must put back.
///
/// The original stays beside it under a second name. Renaming that back needs no disk space, and
/// keeps the inode with its owner, mode, times and labels. `bytes` serve if it has gone.
struct LiveFile {
  Path path;  ///< with symbolic links resolved, so that those stay as they are
  std::optional<std::string> bytes;  ///< nothing if there was no such file
  FileAccess access;
  std::optional<std::string> deployed;  ///< what a deploy puts in its place for good

  /// Set for a config that the site's own manager, such as UFM, rewrites when it starts OpenSM. It
  /// lists the options whose values such a start was seen to change.
  std::optional<Strings> rewritten;

  /// Throws InputError if we could not replace it, or if it is still an earlier run's.
  static LiveFile read(const Path& path);
  /// The same, but where there is no file, ours gets the access `otherwise`.
  static LiveFile read_or_reserve(const Path& path, const FileAccess& otherwise);

  void swap_in(std::string_view text) const;
  void put_back() const;

  /// To be called when OpenSM has been restarted on the config `installed`. If the file has been
  /// rewritten meanwhile, and means the same, it counts as ours from now on. Returns the text that
  /// should now be there. Throws Error if the rewriting has undone one of our changes.
  std::string accept_rewrite(const std::string& installed);

  /// Once `deployed` is in place to stay: removes the original from beside it.
  void drop_original() const;

 private:
  [[nodiscard]] Path beside(std::string_view suffix) const;
  void check_swappable() const;
  /// Whether we wrote this text, by a list of digests beside the file. If not, someone has edited
  /// it.
  [[nodiscard]] bool is_ours(std::string_view text) const;
  void note_as_ours(std::string_view text) const;
  /// Digests what the options mean, except for the `rewritten` ones.
  [[nodiscard]] std::string digest_of_meaning(std::string_view text) const;
  void rescue_foreign_version() const;
};

}  // namespace ibccsweep
