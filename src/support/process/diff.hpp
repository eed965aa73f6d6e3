#pragma once

#include <string>
#include <string_view>

namespace ibccsweep {

/// The lines that `after` lacks, each behind a `-`, and those that it adds, each behind a `+`, in
/// the order of the files. Blanks around a line do not count, and are not shown.
std::string changed_lines(std::string_view before, std::string_view after);

}  // namespace ibccsweep
