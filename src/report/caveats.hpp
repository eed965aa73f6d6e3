#pragma once

#include "results/index/results.hpp"
#include "support/table.hpp"
#include "support/terminal.hpp"

namespace ibccsweep {

inline constexpr std::string_view kUnverifiedNotice =
    "Not verified: nothing has shown that these settings were on the fabric.";

/// Adds `simulated` and `verified` to each row, because a program that reads the table sees no
/// notice.
Table with_caveats(Table table, const Results& results);

/// Says what simulated or unverified numbers are worth, if there are any: below text for people,
/// and on standard error beside a format that has no room for it.
void note_caveats(const Results& results, Stream stream = Stream::err);

/// Says in the same way which baselines and points had not settled, if any.
void note_unsettled(const Results& results, Stream stream);

}  // namespace ibccsweep
