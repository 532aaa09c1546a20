// Ranks in a few typical positions.
#pragma once

#include "watch/schema/rank_state.hpp"

namespace exeunt::watch::agent {

constexpr ObjectId some_window = 0x9e37'79b9'7f4a'7c15;

inline RankState computing(int ranks) {
    return {.run_state = RunState::running,
            .objects = {{.id = world_id, .size = ranks},
                        {.id = some_window, .kind = Kind::window, .size = ranks}}};
}

inline RankState blocked_in(int ranks, CallName call, const Dependency &dependency) {
    RankState state = computing(ranks);
    state.run_state = RunState::blocked;
    state.waits = {{.call = call, .site = 7, .asleep = true, .dependencies = {dependency}}};
    return state;
}

inline RankState receiving(int ranks, int from) {
    RankState state = blocked_in(ranks, "MPI_Recv",
                                 {.kind = DependencyKind::receive,
                                  .object = world_id,
                                  .peer = from,
                                  .tag = 0,
                                  .ordinal = 1});
    state.posted = {{world_id, from, 0}};
    return state;
}

inline RankState in_collective(int ranks, CallName call, ObjectId object) {
    RankState state = blocked_in(
        ranks, call, {.kind = DependencyKind::collective, .object = object, .ordinal = 1});
    ObjectState &entered = state.objects[object == world_id ? 0 : 1];
    entered.entered = entered.digest = 1;
    entered.recent = {{.call = call, .op = {}}};
    return state;
}

inline RankState in_barrier(int ranks) {
    return in_collective(ranks, "MPI_Barrier", world_id);
}

inline RankState freeing(int ranks) {
    RankState state = in_collective(ranks, "MPI_Win_free", some_window);
    state.waits[0].can_defer = true;
    return state;
}

// In the engine, with nothing to wait for: a stall, and never a proof.
inline RankState lost(int ranks) {
    return blocked_in(ranks, "MPI_Wait", {.kind = DependencyKind::engine});
}

} // namespace exeunt::watch::agent
