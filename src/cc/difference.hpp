#pragma once

#include <string>
#include <vector>

#include "cc/settings.hpp"

namespace ibccsweep {

/// A field that does not hold what it should.
struct Difference {
  std::string field;
  std::string wanted;
  std::string found;
};

// The control maps are never compared: what a device returns in them is not specified.
std::vector<Difference> switch_differences(const Settings& wanted, const Settings& found);
/// Of the table, only the length or the first entry that differs is listed.
std::vector<Difference> adapter_differences(const Settings& wanted, const Settings& found);

}  // namespace ibccsweep
