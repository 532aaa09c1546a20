// Where the members of an object first differ in their collectives.
#pragma once

#include "watch/analysis/analysis.hpp"
#include "watch/analysis/graph.hpp"
#include "watch/analysis/objects.hpp"

namespace exeunt::watch::analysis {

// That of the object with the highest `interest` (by object; empty for none) that has one.
std::optional<Divergence> find_divergence(const Objects &objects, bool at_end,
                                          const Flags &interest);

} // namespace exeunt::watch::analysis
