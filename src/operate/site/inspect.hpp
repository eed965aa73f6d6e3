#pragma once

#include <optional>

#include "results/analysis/inspection.hpp"
#include "support/files.hpp"

namespace ibccsweep {

/// Reads every port of a site, and compares it with `against` or else the site's own config. It
/// sends only Gets, and takes no lock.
Inspection inspect(const Path& site_file, const std::optional<Path>& against);

}  // namespace ibccsweep
