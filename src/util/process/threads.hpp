// What Linux says about the threads of this process.
#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <optional>
#include <vector>

#include "util/process/proc.hpp"

namespace exeunt {

// The kernel reuses thread ids, so the start time is part of the identity.
struct ThreadId {
    int tid = 0;
    std::uint64_t started = 0; // clock ticks since boot

    auto operator<=>(const ThreadId &) const = default;
};

// Ascending, and all that there were at one moment. Empty if /proc cannot be read, or if threads
// keep coming and going.
std::vector<ThreadId> process_threads();

// What pthread_create was given for that thread. Null for the main thread, and for all if something
// wraps pthread_create, as a sanitizer does. Only a WorkerThread can find it out.
const void *start_routine_of(int tid);

std::optional<proc::Stat> thread_stat(int tid);

// Where a thread is in the kernel.
struct SystemCall {
    static constexpr long none = -1; // it runs, or is in a page fault

    long number = none;
    std::array<std::uint64_t, 6> arguments{};
    std::uintptr_t stack_pointer = 0; // both are 0 if it runs
    std::uintptr_t program_counter = 0;
};

// Nothing if /proc does not say. The thread does not notice.
std::optional<SystemCall> system_call_of(int tid);

// The thread of this process that `tid` waits for in pthread_join, or 0.
int thread_joined_by(int tid);

struct ThreadUse {
    bool asleep = false;       // in the kernel, of its own will
    bool in_disk_wait = false; // uninterruptible
    bool stopped = false;      // by a signal or a debugger
    std::uint64_t cpu_ns = 0;
    std::uint64_t io_bytes = 0; // read and written; 0 where the kernel does not count them
};

// Nothing if this process has no such thread, or /proc cannot be read.
std::optional<ThreadUse> thread_use(int tid);

} // namespace exeunt
