// Orders the threads that write the tracker. Most programs that ask for MPI_THREAD_MULTIPLE call
// MPI from one thread, so that thread takes no lock until a second one comes. The second then waits
// for the first to leave its unlocked write: Dekker's algorithm, with all of its fence paid by the
// newcomer through membarrier(2).
#pragma once

#include "util/threading.hpp"

namespace exeunt::watch {

inline constinit std::atomic<bool> several_writers{false};
inline constinit std::atomic<bool> in_unlocked_write{false};

// For good. A thread calls it before its first write, if another may be in MPI at the same time.
void admit_several_writers();

// Turns on `concurrent`.
void allow_concurrent_calls();

// While it lives and is true, no other thread writes the tracker. These do not nest.
class SoleWriter {
public:
    [[gnu::always_inline]] SoleWriter() : is_sole_(enter()) {}
    [[gnu::always_inline]] ~SoleWriter() {
        if (is_sole_) [[likely]]
            in_unlocked_write.store(false, std::memory_order_release);
    }
    SoleWriter(const SoleWriter &) = delete;
    SoleWriter &operator=(const SoleWriter &) = delete;

    explicit operator bool() const { return is_sole_; }

private:
    [[gnu::always_inline]] static bool enter() {
        if (several_writers.load(std::memory_order_relaxed)) [[unlikely]]
            return false;
        in_unlocked_write.store(true, std::memory_order_relaxed);
        std::atomic_signal_fence(std::memory_order_seq_cst);
        if (!several_writers.load(std::memory_order_relaxed)) [[likely]]
            return true;
        in_unlocked_write.store(false, std::memory_order_release);
        return false;
    }

    bool is_sole_;
};

class WriteLock {
public:
    [[gnu::always_inline]] explicit WriteLock(SpinLock &lock) : lock_(lock) {
        if (!sole_) [[unlikely]]
            lock_.lock();
    }
    [[gnu::always_inline]] ~WriteLock() {
        if (!sole_) [[unlikely]]
            lock_.unlock();
    }
    WriteLock(const WriteLock &) = delete;
    WriteLock &operator=(const WriteLock &) = delete;

    // NOLINTNEXTLINE(google-explicit-constructor)
    operator const SoleWriter &() const { return sole_; }

private:
    SoleWriter sole_;
    SpinLock &lock_;
};

// Returns the new count.
[[gnu::always_inline]] inline std::uint64_t increment(std::atomic<std::uint64_t> &counter,
                                                      const SoleWriter &sole = {}) {
    if (!sole) [[unlikely]]
        return counter.fetch_add(1, std::memory_order_acq_rel) + 1;
    const std::uint64_t count = counter.load(std::memory_order_relaxed) + 1;
    counter.store(count, std::memory_order_relaxed);
    return count;
}

} // namespace exeunt::watch
