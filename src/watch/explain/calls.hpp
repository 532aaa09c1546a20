// Describes calls and their arguments as the user wrote them.
#pragma once

#include "watch/explain/grouping.hpp"
#include "watch/explain/names.hpp"

namespace exeunt::watch::explain {

// The blocked threads of one rank, less the arguments that differ in its cluster.
std::vector<report::BlockedCall> describe_calls(const RankState &state, Alike alike, Names &names);

std::vector<std::string> describe_locks(const RankState &state, Names &names);

report::Divergence describe_divergence(const Divergence &divergence, Names &names);

} // namespace exeunt::watch::explain
