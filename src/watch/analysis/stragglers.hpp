// For how long each rank has stood as it does, and the ranks that others have long waited for
// while they made no MPI call. It is pure: the caller gives the times.
#pragma once

#include "watch/analysis/analysis.hpp"

#include <chrono>
#include <vector>

namespace exeunt::watch {

class Standstills {
public:
    using Time = std::chrono::microseconds;

    // The snapshot was taken between the two times.
    void update(const Snapshot &snapshot, Time began, Time finished);

    // At least this long, as of the latest snapshot.
    [[nodiscard]] Time duration(int rank) const { return latest_ - ranks_.at(rank).since; }

    // For how long some rank has been blocked, and no rank has moved. Zero or less if not at all.
    [[nodiscard]] Time duration_of_job() const;

    // The next time at which a rank that does not move will have stood for `duration`, or
    // Time::max().
    [[nodiscard]] Time next_to_reach(Time duration) const;

    // The stragglers are the `culprits`, and `stuck` has them and all that wait for them. They and
    // those ranks have all stood for `patience`. A straggler is found once, until it moves.
    Findings find_new_stragglers(const Snapshot &snapshot, Time patience);

private:
    struct Standstill {
        std::uint64_t activity = 0;
        Time since{0};
        RunState run_state = RunState::unwatched;
        bool found = false;
    };

    std::vector<Standstill> ranks_;
    Time latest_{0};
};

} // namespace exeunt::watch
