// Where the members of an object first differ in their collectives.
#pragma once

#include "watch/analysis/analysis.hpp"
#include "watch/analysis/graph/graph.hpp"
#include "watch/analysis/objects.hpp"

namespace exeunt::watch::analysis {

// If several objects have a divergence, it returns that of the one with the highest `interest`,
// which is indexed by object and may be empty.
std::optional<Divergence> find_divergence(const Objects &objects, bool at_end,
                                          const Flags &interest);

} // namespace exeunt::watch::analysis
