// The root's rounds: it takes snapshots, has them analysed, and acts on the verdict.
#pragma once

#include "watch/agent/resolver.hpp"
#include "watch/agent/snapshot_schedule.hpp"
#include "watch/agent/standstill_watch.hpp"

namespace exeunt::watch::agent {

class Coordinator {
public:
    Coordinator(Job &job, Resolver &resolver, Settings settings);

    // When `step` has something to do.
    [[nodiscard]] Time due(const SubtreeState &subtree) const;
    void step(const SubtreeState &subtree);

    // The job's status report, as JSON.
    std::string status(const SubtreeState &subtree);

private:
    struct Look {
        Snapshot snapshot;
        Time finished;
        bool is_whole = false;
    };
    using LookPointer = std::shared_ptr<const Look>;
    // A rank and its activity: the rank has not moved for as long as both are the same.
    using Standstill = std::vector<std::pair<int, std::uint64_t>>;

    [[nodiscard]] Time look_due(const SubtreeState &subtree) const;
    [[nodiscard]] bool looks_like_new_deadlock(const Snapshot &snapshot) const;
    Look take_narrow_look();
    Look take_whole_look();
    void look(const SubtreeState &subtree);
    void hurry();
    bool compare(const Look &before, const Look &after, Time began);
    void remember(const LookPointer &latest);
    void on_proof(const Snapshot &snapshot, const Findings &findings, Time waited);
    void on_stall(const Snapshot &snapshot, const Findings &findings, Time waited);
    void report(const Snapshot &snapshot, const Findings &findings, Outcome outcome, Time waited);

    Job &job_;
    Settings settings_;
    SnapshotSchedule schedule_;
    StandstillWatch standstill_watch_{job_, settings_};
    Resolver &resolver_;
    SubtreeState unserved_; // events that a capture has cleared before they were acted on

    // At most two snapshots, from which stalls are timed: the oldest in which some rank was in the
    // call that it is still in, and the latest in which another rank had begun to wait.
    std::vector<LookPointer> baselines_;
    LookPointer previous_;                            // kept only if it looked like a deadlock
    CaptureScope scope_ = CaptureScope::of_waits({}); // of the last narrow snapshot
    Standstill reported_proof_;
    Standstill reported_stall_;
    int undecided_deferrals_ = 0;
};

} // namespace exeunt::watch::agent
