// Says in few words whom the ranks of each group wait for.
#pragma once

#include "watch/explain/grouping.hpp"

#include <span>

namespace exeunt::watch::explain {

// Fills in the pattern and the edges of each group. `groups[i]` describes `clusters[i]`.
void link_groups(std::span<report::Group> groups, std::span<const Cluster> clusters,
                 const WaitsFor &waits);

} // namespace exeunt::watch::explain
