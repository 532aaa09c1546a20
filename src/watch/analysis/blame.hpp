// Which of the stuck ranks are at the root of a hang.
#pragma once

#include "watch/analysis/graph/graph.hpp"
#include "watch/schema/snapshot.hpp"

namespace exeunt::watch::analysis {

// Returns, in ascending order, the stuck ranks that wait for no stuck rank outside their own cycle
// of `awaited` edges. An exited rank that one of them waits for is added to `stuck`.
std::vector<int> find_culprits(const Snapshot &snapshot, const Graph &graph, const Edges &awaited,
                               Flags &stuck);

} // namespace exeunt::watch::analysis
