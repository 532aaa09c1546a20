// Short ways to write a snapshot, for tests and benchmarks of the analysis.
#pragma once

#include "util/hash.hpp"
#include "watch/analysis/analysis.hpp"
#include "watch/snapshot_draft.hpp"

namespace exeunt::unit {

using namespace watch;

// Its ranks start as running members of the world.
class JobBuilder {
public:
    explicit JobBuilder(int ranks) : snapshot{1, std::vector<RankState>(ranks)} {
        for (int rank = 0; rank < ranks; ++rank) {
            snapshot.ranks[rank] = {.rank = rank, .run_state = RunState::running};
            join(rank, world_id, ranks);
        }
    }

    RankState &operator[](int rank) { return snapshot.ranks.at(rank); }

    ObjectState &join(int rank, ObjectId id, int size, Kind kind = Kind::comm) {
        return (*this)[rank].objects.emplace_back(ObjectState{id, kind, size});
    }

    ObjectState &view(int rank, ObjectId id) {
        for (ObjectState &state : (*this)[rank].objects) {
            if (state.id == id) return state;
        }
        return join(rank, id, static_cast<int>(snapshot.ranks.size()));
    }

    // Counts a collective, and gives the need of one who waits for it.
    Dependency enter(int rank, const CollectiveArgs &call, ObjectId id = world_id,
                     SyncKind sync = SyncKind::everyone) {
        ObjectState &state = view(rank, id);
        state.recent.push_back(call);
        if (!call.call.ends_with("_free")) {
            state.digest = mix(mix(mix(state.digest, hash_text(call.call)), call.root),
                               mix(hash_text(call.op), call.bytes));
        }
        return {.kind = DependencyKind::collective,
                .sync = sync,
                .object = id,
                .peer = call.root,
                .ordinal = ++state.entered};
    }

    // A thread that sleeps in the call, and so is settled.
    Wait &block(int rank, std::vector<Dependency> dependencies, CallName call = "MPI_Wait") {
        (*this)[rank].run_state = RunState::blocked;
        return (*this)[rank].waits.emplace_back(
            Wait{.call = call, .asleep = true, .dependencies = std::move(dependencies)});
    }

    Dependency &block_in(int rank, const CollectiveArgs &call, ObjectId id = world_id,
                         SyncKind sync = SyncKind::everyone) {
        return block(rank, {enter(rank, call, id, sync)}, call.call).dependencies[0];
    }

    SnapshotDraft snapshot;
};

inline Dependency receive_from(int peer, int tag = 0, ObjectId id = world_id) {
    return {.kind = DependencyKind::receive, .object = id, .peer = peer, .tag = tag, .ordinal = 1};
}

} // namespace exeunt::unit
