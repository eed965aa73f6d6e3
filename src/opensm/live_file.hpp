#pragma once

#include <string>
#include <string_view>

#include "support/files.hpp"

namespace ibccsweep {

/// One of the site's own files, which we swap for ours and must put back.
///
/// The original stays beside it under a second name. Renaming that back needs no disk space, and
/// keeps the inode with its owner, mode, times and labels. `bytes` serve if it has gone.
struct LiveFile {
  Path path;  ///< with symbolic links resolved, so that those stay as they are
  std::string bytes;
  FileAccess access;

  /// Throws InputError if we could not replace it, or if it is still an earlier run's.
  static LiveFile read(const Path& path);

  void swap_in(std::string_view text) const;
  void put_back() const;

 private:
  [[nodiscard]] Path beside(std::string_view suffix) const;
  void rescue_foreign_version() const;
};

}  // namespace ibccsweep
