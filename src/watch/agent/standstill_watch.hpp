// The coordinator's two reports that rest only on the time for which ranks have stood still:
// stragglers, and where the ranks are when SIGTERM comes.
#pragma once

#include "watch/agent/job.hpp"
#include "watch/analysis/stragglers.hpp"

namespace exeunt::watch::agent {

class StandstillWatch {
public:
    StandstillWatch(Job &job, const Settings &settings) : job_(job), settings_(settings) {}

    // When it needs a snapshot, if ranks still wait then.
    [[nodiscard]] Time look_due() const { return look_due_; }

    // After each of the coordinator's snapshots. `cost` is the CPU time that it took.
    void looked(const Snapshot &snapshot, Time began, Time cost);

    // Whether SIGTERM has come, or need no longer be caught. `release_sigterm` is then due at once.
    [[nodiscard]] bool must_release_sigterm(const SubtreeState &subtree) const {
        return catches_sigterm_ && (subtree.terminating || !subtree.waiting);
    }
    void release_sigterm(const SubtreeState &subtree);

private:
    void report_stragglers(const Snapshot &snapshot);
    void report_last_words();
    void catch_sigterm(bool catches);
    [[nodiscard]] Time time_to_catch_sigterm() const;

    Job &job_;
    const Settings &settings_;
    Standstills standstills_;
    Time look_due_ = never;
    bool catches_sigterm_ = false;
};

} // namespace exeunt::watch::agent
