#include "watch/analysis/network.hpp"

#include "watch/analysis/interval.hpp"

namespace exeunt::watch::analysis {
namespace {

// A thread that sleeps in the engine may be waiting for the launcher to give it a peer's address.
bool polls_idle_network(const RankState &rank) {
    return rank.network.limit == LimitReason::none &&
           std::ranges::all_of(rank.waits,
                               [](const Wait &wait) { return wait.naps || !wait.asleep; });
}

} // namespace

Flags with_idle_network(const Snapshot &before, const Snapshot &after) {
    Flags idle(after.size());
    for (int rank = 0; rank < after.size();) {
        const Interval interval(before, after, rank);
        // A rank that never moves again keeps the job from finishing anyway.
        const bool dormant = interval.before.dormant && interval.after.dormant;
        const bool polls =
            polls_idle_network(interval.before) && polls_idle_network(interval.after);
        for (; rank < interval.end; ++rank)
            idle[rank] = dormant || (polls && !interval.had_tcp_traffic(rank)) ? 1 : 0;
    }
    return idle;
}

} // namespace exeunt::watch::analysis
