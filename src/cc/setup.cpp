#include "cc/setup.hpp"

#include <algorithm>

namespace ibccsweep {

Setup Setup::of(CcConfig cc, const Values& parameters, SideFiles files) {
  Setup setup{std::move(cc), {}, std::move(files)};
  for (const auto& [name, value] : parameters) {
    if (!name.starts_with(kOptionPrefix)) continue;
    std::string key = name.substr(kOptionPrefix.size());
    if (std::ranges::count(setup.cc.options, key, &Option::key) == 0) {
      setup.other_options.push_back({std::move(key), value.text});
    }
  }
  return setup;
}

SideFiles Setup::files() const {
  SideFiles all = cc.files;
  all.insert(all.end(), other_files.begin(), other_files.end());
  return all;
}

Options Setup::options() const {
  Options all = cc.options;
  all.insert(all.end(), other_options.begin(), other_options.end());
  return all;
}

}  // namespace ibccsweep
