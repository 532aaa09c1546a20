// From nodes of the graph back to sets of ranks.
#pragma once

#include "watch/analysis/analysis.hpp"
#include "watch/analysis/graph/graph_builder.hpp"

namespace exeunt::watch::analysis {

// The builder must have given the standing of each blocked rank once, in the order of the ranks.
// `awaited` and `stuck` are by rank.
WaitsFor list_awaited(const WaitForGraphBuilder &builder, const Edges &awaited, const Flags &stuck);

} // namespace exeunt::watch::analysis
