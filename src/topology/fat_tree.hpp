#pragma once

#include "topology/topology.hpp"

namespace ibccsweep {

/// A full fat tree of 2 (radix/2)^levels hosts.
struct FatTree {
  unsigned radix = 0;   ///< ports per switch
  unsigned levels = 2;  ///< 1 to 3
  LinkRate rate{4, LaneSpeed::edr};
};

/// Hosts are `h1`, `h2`, ... with LIDs from 1, and switches `s1`, `s2`, ... from the leaves up.
/// Throws InputError for a shape that cannot be built or addressed.
Topology build_fat_tree(const FatTree& shape);

}  // namespace ibccsweep
