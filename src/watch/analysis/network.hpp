// Whether a standard send between nodes may be incomplete only because the network is slow.
#pragma once

#include "watch/analysis/graph/graph.hpp"
#include "watch/schema/snapshot.hpp"

namespace exeunt::watch::analysis {

// No engine buffers a send of this size by default.
constexpr std::int64_t unbuffered_between_nodes = 256 * 1024;

// By rank: nothing was on its way to or from it at any time between the snapshots. Pass one
// snapshot twice to learn whether a later one could show that.
Flags with_idle_network(const Snapshot &before, const Snapshot &after);

} // namespace exeunt::watch::analysis
