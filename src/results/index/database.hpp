#pragma once

#include <string>

#include "results/index/results.hpp"

namespace ibccsweep {

/// The bytes of index.db.
std::string build_database(const Results& results);

/// The schema version of a database file; 0 if there is none to be read.
int database_version(const Path& file);

}  // namespace ibccsweep
