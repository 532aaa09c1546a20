// Describes calls and their arguments as the user wrote them.
#pragma once

#include "watch/explain/grouping.hpp"
#include "watch/explain/names.hpp"

namespace exeunt::watch::explain {

using Dependencies = std::vector<const Dependency *>;

// Those of one wait that lack a partner, with the likeliest cause of the hang first.
Dependencies unmatched_dependencies(const RankState &state, std::size_t wait,
                                    const WaitsFor &waits);

// The blocked threads of one rank, less the arguments that differ in its cluster.
std::vector<report::BlockedCall> describe_calls(const RankState &state, const WaitsFor &waits,
                                                Alike alike, Names &names);

std::vector<std::string> describe_locks(const RankState &state, Names &names);

report::Divergence describe_divergence(const Divergence &divergence, Names &names);

} // namespace exeunt::watch::explain
