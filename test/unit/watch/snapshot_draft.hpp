// A snapshot in which a test can still change any one rank.
#pragma once

#include "watch/schema/snapshot.hpp"

namespace exeunt::unit {

struct SnapshotDraft {
    int nodes = 1;
    std::vector<watch::RankState> ranks;

    operator watch::Snapshot() const { // NOLINT(google-explicit-constructor)
        watch::Snapshot snapshot(nodes);
        for (const watch::RankState &state : ranks) snapshot.append(state);
        return snapshot;
    }
};

} // namespace exeunt::unit
