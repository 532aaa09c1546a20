// How a collective is tracked: it is counted in its object's log before the engine sees it.
// message_rules.hpp says what `forward` is.
#pragma once

#include "watch/track/tracker.hpp"

namespace exeunt::watch {

// All that follows from a collective's arguments.
struct PreparedCollective {
    PreparedCollective(ObjectId id, CollectiveLog &of_object, const LoggedArgs &passed,
                       WaitTraits how, int root = any_rank)
        : log(&of_object), object(id), args(passed), traits(how), awaited_root(root) {
        traits.kind = DependencyKind::collective;
    }

    // Counts it, and says in `wait` that it is waited for.
    [[gnu::always_inline]] void enter(const Slot &slot, WaitRecord &wait) const {
        wait.set(traits, object, awaited_root);
        wait.ordinal = log->enter(args, slot.frame.return_address);
    }

    CollectiveLog *log = nullptr;
    ObjectId object = no_object;
    LoggedArgs args;
    WaitTraits traits;
    int awaited_root = any_rank; // in the world
};

// The other members may not count a collective that failed here.
template <class Function>
[[gnu::always_inline]] inline int as_collective(CollectiveLog &log, const Function &forward) {
    return on_failure(forward, [&] { limit_proof(log.limit, LimitReason::failed_collective); });
}

template <class Function>
[[gnu::always_inline]] inline int block_in_collective(Slot &slot, const Function &forward,
                                                      const PreparedCollective &collective,
                                                      Waiting how = Waiting::single) {
    collective.enter(slot, slot.wait);
    return as_collective(*collective.log, [&] { return block(slot, forward, how); });
}

template <class Function, class Record>
int begin_collective(const Slot &slot, const Function &forward, const Record &record,
                     const PreparedCollective &collective) {
    WaitRecord wait;
    collective.enter(slot, wait);
    const int error = as_collective(*collective.log, forward);
    if (Request *request = record(error)) request->wait = wait;
    return error;
}

// For a call that is collective over a group with no object of its own. `others` are world ranks.
template <class Function>
int block_in_group_collective(Slot &slot, const Function &forward, std::uint64_t key,
                              std::vector<int> others) {
    slot.set_peers(std::move(others));
    slot.wait.set({.kind = DependencyKind::group_collective}, key);
    return block(slot, forward, Waiting::each_peer);
}

} // namespace exeunt::watch
