#pragma once

#include <string>

#include "operate/tune/tune.hpp"
#include "operate/winner_config.hpp"

namespace ibccsweep::tuning {

/// Throws InputError unless the directory can be written, and is new, empty or one that tune has
/// made.
void require_free_directory(const Path& directory);

/// Writes the fabric's files and what was asked. Throws InputError, before anything is changed, if
/// the directory holds something else than this same tuning.
void claim_directory(const TuneRequest& request, const TunedFabric& fabric);

/// Throws InputError if `file`, which lies in `directory`, has another text already.
void require_same(const Path& directory, const Path& file, const std::string& text);

/// Writes a stage's campaign file. One that someone has edited is kept beside it.
void write_stage(const Path& directory, const std::string& name, const std::string& text);

/// Writes those of the files that are not there yet, and returns those that are there with another
/// text.
std::vector<Path> write_unless_edited(const PointConfig::Rendered& config);

}  // namespace ibccsweep::tuning
