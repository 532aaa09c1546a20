// When the root takes its next snapshot. Each one wakes a thread in every rank, so the gap grows
// while snapshots find nothing.
#pragma once

#include "watch/agent/messages.hpp"

namespace exeunt::watch::agent {

class SnapshotSchedule {
public:
    explicit SnapshotSchedule(Time delay) : delay_(delay) {}

    // The time of the next look; `never` while the job moves.
    [[nodiscard]] Time next_look(const SubtreeState &subtree) const;
    [[nodiscard]] Time next_hurry() const { return next_hurry_; }

    // `subtree` is what led to the look, and `cost` the CPU time that it took on the root.
    void looked(const SubtreeState &subtree, bool suspicious, Time now, Time cost);
    void hurried(bool deferred, Time now, Time cost);

private:
    Time delay_;
    std::optional<Time> last_look_;
    std::optional<Time> last_news_;
    Time cost_{0};
    Time news_gap_{0};    // while some rank moves
    Time recheck_gap_{0}; // while nothing changes
    Time confirm_gap_{0}; // zero unless the last look was suspicious
    Time hurry_gap_{0};
    Time next_hurry_{0};
};

} // namespace exeunt::watch::agent
