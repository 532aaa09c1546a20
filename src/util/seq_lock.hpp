// A sequence lock: the writer never waits for readers, and a reader learns afterwards whether what
// it read was being written meanwhile. The data must be atomic, such as Relaxed fields. The memory
// orders are those of Boehm, "Can seqlocks get along with programming language memory models?"
// (2012). On x86 each of them is a plain load or store, and on AArch64 a write costs one barrier.
#pragma once

#include <sched.h>

#include <atomic>
#include <cstdint>

namespace exeunt {

// ThreadSanitizer rejects fences, and needs none here: every field that they order is atomic.
inline void fence(std::memory_order order) {
#ifdef __SANITIZE_THREAD__
    std::atomic_signal_fence(order);
#else
    std::atomic_thread_fence(order);
#endif
}

// The count starts at zero, and its lowest bit is `stable_parity` whenever nobody is writing.
// It holds no pointer, so it also works in memory that processes share.
template <class Count = std::uint64_t, Count stable_parity = 0>
class SeqLock {
public:
    static constexpr bool is_stable(Count count) { return count % 2 == stable_parity; }

    // This orders nothing. It is for the writer, and for those who only look for a change.
    [[nodiscard]] Count count() const { return count_.load(std::memory_order_relaxed); }

    // For one writer at a time. It returns the new count, and changes nothing during a write.
    Count begin_write() {
        const Count writing = ((count() + stable_parity) & ~Count{1}) + 1 - stable_parity;
        count_.store(writing, std::memory_order_relaxed);
        fence(std::memory_order_release);
        return writing;
    }

    // For writers that have no other lock between them: it waits until no other is writing.
    [[gnu::noinline]] Count begin_exclusive_write() {
        for (;; sched_yield()) {
            Count seen = count();
            if (!is_stable(seen) ||
                !count_.compare_exchange_strong(seen, seen + 1, std::memory_order_acquire))
                continue;
            fence(std::memory_order_release);
            return seen + 1;
        }
    }

    // `writing` is the count during the write.
    void end_write(Count writing) { count_.store(writing + 1, std::memory_order_release); }

    // For a lock that takes the place of another.
    void set_count(Count count) { count_.store(count, std::memory_order_release); }

    [[nodiscard]] Count begin_read() const { return count_.load(std::memory_order_acquire); }

    // Whether all that was read since begin_read returned `begun` belongs to one stable state.
    [[nodiscard]] bool validate(Count begun) const {
        fence(std::memory_order_acquire);
        // A count that was unstable is compared with the one before it, which cannot come back.
        return count() == ((begun - stable_parity) & ~Count{1}) + stable_parity;
    }

private:
    std::atomic<Count> count_{0};
};

} // namespace exeunt
