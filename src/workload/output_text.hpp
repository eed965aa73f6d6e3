#pragma once

#include "support/files.hpp"
#include "support/pattern.hpp"

namespace ibccsweep {

/// A file's first and last MiB, which is where a program says why it has failed.
std::string read_ends(const Path& file);

/// What a workload has printed, read from its files in parts, since it may be larger than memory.
/// Standard error comes first, so that neither stream breaks into the other's lines.
class OutputText {
 public:
  /// A match must fit into this, unless the whole output fits into one part.
  static constexpr std::uint64_t kOverlap = 65536;
  static constexpr std::uint64_t kPart = std::uint64_t{16} << 20;

  OutputText(Path err, Path out);

  [[nodiscard]] std::uint64_t size() const { return out_start_ + out_size_; }
  [[nodiscard]] std::string part(std::uint64_t offset, std::uint64_t length) const;

  /// Group 1 of the last match in which it took part. Throws Error if the pattern is too slow.
  [[nodiscard]] std::optional<std::string> last_match(const Pattern& pattern,
                                                      std::uint64_t part_size = kPart) const;

 private:
  Path err_;
  Path out_;
  std::uint64_t err_size_;
  std::uint64_t out_start_;  ///< after a newline of our own, if standard error lacks its last
  std::uint64_t out_size_;
};

}  // namespace ibccsweep
