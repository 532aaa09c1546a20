// What the agent polls to see whether a thread moves.
#pragma once

#include "util/seq_lock.hpp"
#include "watch/schema/poll_state.hpp"

namespace exeunt::watch {

// The sequence lock of one thread's slot, in node-shared memory. A thread that runs may write its
// slot at any time, so the count is stable, and odd, only while the thread is in a blocking call.
using SlotLock = SeqLock<std::uint64_t, 1>;
struct alignas(64) CallSequence : SlotLock {
    PollState polls;
};

} // namespace exeunt::watch
