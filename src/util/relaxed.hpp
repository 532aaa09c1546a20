// A field that one thread writes with plain stores while another may read it.
#pragma once

#include <atomic>

namespace exeunt {

template <class Value>
class Relaxed {
public:
    constexpr Relaxed() = default;
    constexpr Relaxed(Value value) : value_(value) {} // NOLINT(google-explicit-constructor)
    Relaxed(const Relaxed &other) : value_(other.get()) {}
    ~Relaxed() = default;

    Relaxed &operator=(const Relaxed &other) { // NOLINT(*-self-assignment,cert-oop54-cpp)
        return *this = other.get();            // NOLINT(misc-unconventional-assign-operator)
    }
    Relaxed &operator=(Value value) {
        value_.store(value, std::memory_order_relaxed);
        return *this;
    }

    [[nodiscard]] Value get() const { return value_.load(std::memory_order_relaxed); }
    operator Value() const { return get(); } // NOLINT(google-explicit-constructor)

private:
    // A lock would be private to one process, and unsafe in a signal handler.
    static_assert(std::atomic<Value>::is_always_lock_free);
    std::atomic<Value> value_{};
};

} // namespace exeunt
