#include "watch/analysis/network.hpp"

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
    Flags idle(after.ranks.size());
    std::ranges::transform(before.ranks, after.ranks, idle.begin(),
                           [](const RankState &then, const RankState &now) {
                               // A rank that never moves again keeps the job from finishing anyway.
                               if (then.dormant && now.dormant) return true;
                               return polls_idle_network(then) && polls_idle_network(now) &&
                                      then.network.tcp_bytes == now.network.tcp_bytes;
                           });
    return idle;
}

} // namespace exeunt::watch::analysis
