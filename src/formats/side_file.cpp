#include "formats/side_file.hpp"

namespace ibccsweep {

std::string SideFile::name() const {
  return has_option() ? replace_all(target, "_file", "") + ".conf"
                      : Path(target).filename().string();
}

Options with_files(Options changes, const SideFiles& files, const std::string& prefix) {
  for (const SideFile& file : files) {
    if (!file.has_option()) continue;
    const Path path = std::filesystem::absolute(prefix + file.name()).lexically_normal();
    changes.push_back({file.target, check_option(file.target, path.native(), Dialect::upstream)});
  }
  return changes;
}

}  // namespace ibccsweep
