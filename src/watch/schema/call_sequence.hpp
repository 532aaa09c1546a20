// The part of a thread's slot that lies in node-shared memory. The agent polls it to see whether
// the thread moves, and can still read it after the process has died.
#pragma once

#include "util/seq_lock.hpp"
#include "util/site.hpp"
#include "watch/schema/poll_state.hpp"

#include <array>

namespace exeunt::watch {

// A thread that runs may write its slot at any time, so the count is stable, and odd, only while
// the thread is in a blocking call.
using SlotLock = SeqLock<std::uint64_t, 1>;

struct alignas(64) CallSequence : SlotLock {
    static constexpr std::size_t remembered = 8;

    PollState polls;
    std::array<SharedSite, remembered> history{}; // a ring of blocking calls

    // Age 0 is the latest. It has no call if the thread has not made so many.
    [[nodiscard]] Site blocking_call(std::size_t age) const {
        return history.at(((count() + 1) / 2 - 1 - age) % remembered).get();
    }
};

} // namespace exeunt::watch
