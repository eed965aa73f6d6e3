#pragma once

#include <string>

#include "operate/tune/tune.hpp"

namespace ibccsweep::tuning {

/// Writes the fabric's files and what was asked. Throws InputError, before anything is changed, if
/// the directory holds something else than this same tuning.
void claim_directory(const TuneRequest& request, const Subject& subject);

/// Throws InputError if `file`, which lies in `directory`, has another text already.
void require_same(const Path& directory, const Path& file, const std::string& text);

}  // namespace ibccsweep::tuning
