// Locks and counters that cost nothing unless several threads may be in MPI at once.
#pragma once

#include "util/relaxed.hpp"

#include <sched.h>

#include <atomic>

namespace exeunt {

// Turned on, for good, by MPI_THREAD_MULTIPLE or a session.
inline constinit Relaxed<bool> concurrent{false};

// For short sections that never run user code or the engine.
class SpinLock {
public:
    void lock() {
        if (held_.exchange(true, std::memory_order_acquire)) [[unlikely]]
            wait_to_lock();
    }
    void unlock() { held_.store(false, std::memory_order_release); }

private:
    [[gnu::cold, gnu::noinline]] void wait_to_lock() {
        do sched_yield();
        while (held_.exchange(true, std::memory_order_acquire));
    }

    std::atomic<bool> held_{false};
};

class LockIfConcurrent {
public:
    explicit LockIfConcurrent(SpinLock &lock) : lock_(concurrent ? &lock : nullptr) {
        if (lock_ != nullptr) [[unlikely]]
            lock_->lock();
    }
    ~LockIfConcurrent() {
        if (lock_ != nullptr) [[unlikely]]
            lock_->unlock();
    }
    LockIfConcurrent(const LockIfConcurrent &) = delete;
    LockIfConcurrent &operator=(const LockIfConcurrent &) = delete;

private:
    SpinLock *lock_;
};

// Returns the new count.
template <class Count>
Count add(std::atomic<Count> &counter, int amount) {
    if (concurrent) [[unlikely]]
        return counter.fetch_add(amount, std::memory_order_acq_rel) + amount;
    const Count count = counter.load(std::memory_order_relaxed) + amount;
    counter.store(count, std::memory_order_relaxed);
    return count;
}

} // namespace exeunt
