// One window on one rank: its barrier, its vote, and the members that have left it early.
#pragma once

#include "deferred_free/deferred_free.hpp"
#include "deferred_free/protocol.hpp"
#include "objects/epochs.hpp"

namespace exeunt::deferred_free {

class Window {
public:
    Window(const objects::Epochs &epochs, std::vector<int> world_ranks)
        : epochs_(epochs), members_(std::move(world_ranks)) {}

    // For the program's threads.

    // A reduction, whose result tells every member alike whether one of them may have left.
    struct Barrier {
        std::optional<Handle> comm; // none once it is closed
        Handle request = 0;
        int voted_here = 0;
        int any_voted = 0;
    };
    Barrier &barrier() { return barrier_; }
    // False if this rank had joined it already. Sets barrier().voted_here.
    bool join_barrier();
    [[nodiscard]] bool may_leave() const { return may_leave_.load(std::memory_order_acquire); }
    std::optional<FreedMember> freed_target(int target);
    std::optional<FreedMember> freed_among(const std::vector<int> &world_ranks);

    // For the responder's thread.

    Vote prepare(const std::vector<int> &world_ranks);
    void settle(bool commit, const std::string &freed);
    void allow_leaving() { may_leave_.store(true, std::memory_order_release); }

private:
    const objects::Epochs &epochs_;
    const std::vector<int> members_; // world ranks
    Barrier barrier_;
    std::atomic<bool> may_leave_{false};

    // A thread notes its epoch and then takes this lock, and a vote reads the epochs under it. So
    // either the vote sees the epoch, or the thread sees the vote.
    SpinLock lock_;
    bool joined_ = false;
    bool voted_ = false;
    std::vector<int> leaving_;
    std::map<int, std::string> left_; // by world rank
};

} // namespace exeunt::deferred_free
