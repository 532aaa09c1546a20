// Which of the stuck ranks are at the root of a hang.
#pragma once

#include "watch/analysis/graph.hpp"
#include "watch/schema/snapshot.hpp"

namespace exeunt::watch::analysis {

// Follows `awaited` among the `stuck` ranks, and gives those that wait for none outside their own
// cycle, ascending. Exited ranks that it reaches become stuck too.
std::vector<int> find_culprits(const Snapshot &snapshot, const Graph &graph, const Edges &awaited,
                               Flags &stuck);

} // namespace exeunt::watch::analysis
