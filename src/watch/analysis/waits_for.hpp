// From nodes of the graph back to sets of ranks.
#pragma once

#include "watch/analysis/analysis.hpp"
#include "watch/analysis/graph.hpp"

namespace exeunt::watch::analysis {

WaitsFor list_awaited(const Graph &graph, const Edges &awaited);

} // namespace exeunt::watch::analysis
