// The callers of rooted collectives, which may return on one rank before they fail on another.
// To unwind takes a microsecond or more, so it is done only the first time that a line is reached
// with one size and stack depth, and at most `capacity` times in a process.
#pragma once

#include "util/hash.hpp"

#include <array>
#include <atomic>
#include <memory>
#include <vector>

namespace exeunt::watch {

class FirstStacks {
public:
    using Stack = std::vector<std::uint64_t>;

    template <class Unwind>
    void note(const void *place, const void *stack_pointer, std::int64_t bytes,
              const Unwind &unwind) {
        const std::uint64_t hash = mix(mix(reinterpret_cast<std::uintptr_t>(place), bytes),
                                       reinterpret_cast<std::uintptr_t>(stack_pointer));
        std::atomic<const Entry *> &cell = cells_[hash % capacity];
        if (cell.load(std::memory_order_relaxed) == nullptr) [[unlikely]]
            fill(cell, {place, bytes, unwind()});
    }

    // Empty unless exactly one is known.
    [[nodiscard]] Stack find(const void *place, std::int64_t bytes) const {
        const Entry *found = nullptr;
        for (const Entry *entry : cells_) {
            if (entry == nullptr || entry->place != place || entry->bytes != bytes) continue;
            if (found != nullptr) return {};
            found = entry;
        }
        return found == nullptr ? Stack{} : found->stack;
    }

private:
    static constexpr std::size_t capacity = 256;

    struct Entry {
        const void *place;
        std::int64_t bytes;
        Stack stack;
    };

    [[gnu::noinline]] static void fill(std::atomic<const Entry *> &cell, Entry entry) {
        auto made = std::make_unique<const Entry>(std::move(entry));
        const Entry *none = nullptr;
        if (cell.compare_exchange_strong(none, made.get())) static_cast<void>(made.release());
    }

    std::array<std::atomic<const Entry *>, capacity> cells_{}; // entries are never freed
};

inline constinit FirstStacks first_stacks;

} // namespace exeunt::watch
