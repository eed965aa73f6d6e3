#pragma once

#include "report/table.hpp"

namespace ibccsweep {

/// A table within `width` columns. Where it is too wide it loses, in this order, the columns named
/// in `fillers`, digits, and the end of long text; its headings are folded; and then the columns in
/// `spare` go one by one, which a line below says.
std::string fitted(const Table& table, std::size_t width, const Strings& fillers,
                   const Strings& spare);

}  // namespace ibccsweep
