// The messages of the two-phase commit between the leading agent and a window's members.
#pragma once

#include "watch/schema/rank_state.hpp"

namespace exeunt::deferred_free {

// Ranks that want to return from MPI_Win_free on one window before all members have called it.
struct DeferredFree {
    watch::ObjectId window = watch::no_object;
    std::vector<int> ranks;

    bool operator==(const DeferredFree &) const = default;
};

// A free is deferred only if every member has voted, none has refused, and at least one has
// agreed. Every prepare is followed by a settle. All members settle before any is told to leave.
enum class Phase : std::uint8_t {
    prepare, // answered with a Vote
    settle,  // these two are only acknowledged
    leave,
};

struct Proposal {
    Phase phase = Phase::prepare;
    DeferredFree subject = {};
    bool commit = false;
    std::string freed = {}; // where the first of the ranks called the free
};

enum class Vote : std::uint8_t {
    stranger, // not a member
    joined,   // it has itself called MPI_Win_free on the window
    agreed,   // it has no epoch open on those ranks, and opens none until the outcome
    refused,
};

} // namespace exeunt::deferred_free
