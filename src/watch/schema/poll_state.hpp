// What a thread and the agent share to tell whether the thread only polls. A failed test must cost
// nothing, so it writes nothing. Instead the agent asks a thread that has made no progress for a
// while to time its next polls, and the thread publishes the result here.
#pragma once

#include "util/relaxed.hpp"

#include <chrono>

namespace exeunt::watch {

// Times are in nanoseconds of the node's steady clock. `count` is the thread's call counter.
struct PollState {
    Relaxed<std::uint64_t> progress; // polls that completed something, and samples that saw work
    Relaxed<std::int64_t> asked;     // 0, or when a sample was asked for or last saw a poll
    Relaxed<std::uint64_t> idle_at;  // the position at which samples last saw nothing but polls
    Relaxed<std::int64_t> patience;  // after so long without a poll, it no longer polls

    static std::int64_t now() {
        return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch())
            .count();
    }

    void note_progress() { progress = progress + 1; }

    // It grows whenever the thread blocks, returns or makes progress, and is never 0.
    [[nodiscard]] std::uint64_t position(std::uint64_t count) const { return count + progress + 1; }

    [[nodiscard]] bool only_polls(std::uint64_t count) const {
        const std::int64_t since = asked;
        return idle_at == position(count) && (since == 0 || now() - since < patience);
    }
};

} // namespace exeunt::watch
