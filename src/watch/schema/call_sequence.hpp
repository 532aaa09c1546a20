// What the agent polls to see whether a thread moves.
#pragma once

#include <atomic>
#include <cstdint>

namespace exeunt::watch {

// One thread's call counter, in node-shared memory: odd while the thread is in a blocking call.
struct alignas(64) CallSequence {
    std::atomic<std::uint64_t> count;
};

} // namespace exeunt::watch
