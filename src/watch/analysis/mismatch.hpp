// Ranks that are stuck in different calls as the same collective of one object.
#pragma once

#include "watch/analysis/graph/graph.hpp"
#include "watch/analysis/objects.hpp"

namespace exeunt::watch::analysis {

struct Mismatches {
    std::vector<int> ranks;    // ascending
    std::vector<int> culprits; // those of them that differ from most members
    std::vector<const Object *> objects;
};

// `settled` ranks are unchanged and have given the engine its chance. `can_move` is by rank.
Mismatches find_mismatches(const Snapshot &snapshot, const Objects &objects, const Flags &settled,
                           const Flags &can_move);

} // namespace exeunt::watch::analysis
