#pragma once

#include "cc/parameter.hpp"
#include "support/error.hpp"
#include "support/source_file.hpp"

namespace ibccsweep {

/// The `index` that LLNL's generator script wrote, and that `generate` writes too.
struct LlnlIndex {
  struct Entry {
    std::string file;
    std::uint64_t point = 0;  ///< the number in its name if all have their own, or else its place
    Values parameters;        ///< the same names in every entry
    Location where;
  };

  /// Throws InputError.
  explicit LlnlIndex(const Source& source);

  std::vector<Entry> entries;
  TableSet tables;
};

/// Returns a config's name without its folder and in lower case, as people type both differently.
std::string file_key(std::string_view name);

}  // namespace ibccsweep
