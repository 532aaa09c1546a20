// Each rank's state in three hangs of a large job.
#pragma once

#include "util/hash.hpp"
#include "watch/agent/rank_states.hpp"

#include <cmath>

namespace exeunt::watch::agent {

// No two real ranks have had the same CPU time or traffic.
inline RankState with_noise(RankState state, int rank) {
    constexpr std::uint64_t hour_ns = 3'600'000'000'000, second_ns = 1'000'000'000;
    constexpr std::uint64_t gigabyte = 1'000'000'000, some_bytes = 8000;
    state.activity = 2'000'001;
    for (Wait &wait : state.waits) wait.cpu_ns = hour_ns + mix(1, rank) % second_ns;
    state.network = {LimitReason::none, gigabyte + mix(2, rank) % some_bytes};
    return state;
}

inline RankState with_one_straggler(int rank, int ranks) {
    return with_noise(rank == ranks / 2 ? computing(ranks) : in_barrier(ranks), rank);
}

inline RankState in_ring(int rank, int ranks) {
    const int left = (rank + ranks - 1) % ranks;
    RankState state = receiving(ranks, left);
    state.ledger = {{world_id, left, 0, 0, 7}, {world_id, (rank + 1) % ranks, 0, 7, 0}};
    return with_noise(state, rank);
}

// On a periodic grid that is about square, each waits for four neighbours, which it has sent to.
inline RankState in_halo_exchange(int rank, int ranks) {
    const int width = static_cast<int>(std::sqrt(ranks));
    const int row = rank / width * width;
    const int length = std::min(width, ranks - row);
    RankState state = blocked_in(ranks, "MPI_Waitall", {});
    std::vector<Dependency> &dependencies = state.waits[0].dependencies;
    dependencies.clear();
    for (const int peer : {(rank + ranks - width) % ranks, row + (rank - row + length - 1) % length,
                           row + (rank - row + 1) % length, (rank + width) % ranks}) {
        dependencies.push_back({.kind = DependencyKind::receive,
                                .object = world_id,
                                .peer = peer,
                                .tag = 1,
                                .ordinal = 1,
                                .begun_by = "MPI_Irecv",
                                .begun_at = some_window});
        state.posted.push_back({world_id, peer, 1});
        state.ledger.push_back({world_id, peer, 0, 1000, 999});
    }
    std::ranges::sort(state.ledger, {}, &LedgerLine::peer);
    return with_noise(state, rank);
}

} // namespace exeunt::watch::agent
