// A place in the user's program, in one word.
//
// For a call from C it is the return address. Where a binding or an interpreter lies between the
// user's line and MPI, it points to an entry of a table, which that language's reader has filled.
// Slots, requests, records and collective logs store the word, and need not know which it is.
#pragma once

#include "symbolize/frame.hpp"
#include "util/process/modules.hpp"
#include "util/relaxed.hpp"

#include <array>
#include <atomic>
#include <cstdint>

namespace exeunt::symbolize {

// The caller's registers at a call: enough to unwind a thread that sits in that call.
struct CallerRegisters {
    std::uintptr_t return_address = 0;
    std::uintptr_t stack_pointer = 0; // the callee's canonical frame address
    std::uintptr_t frame_pointer = 0;
};

// What a reader knows of one place. Any thread may ask it, also after the code has gone.
class PlaceSource {
public:
    virtual ~PlaceSource() = default;
    [[nodiscard]] virtual SourceFrame locate() const = 0;
    // The same in every process of the program.
    [[nodiscard]] virtual std::uint64_t key() const = 0;
};

// A hash table that takes no lock and drops nothing. A call that finds no room in it is known by
// its return address.
class PlaceTable {
public:
    struct Entry {
        std::atomic<std::uint64_t> tag{0}; // written last
        std::atomic<const void *> return_address{nullptr};
        const PlaceSource *source = nullptr; // null if the entry only guides its reader
        std::uint64_t hint = 0;              // for the reader's next step
    };

    // `hash` covers all that tells the place apart, and its high bits are the best mixed.
    [[nodiscard]] const Entry *find(std::uint64_t hash) const {
        for (std::size_t step = 0; step < most_probes; step++) {
            const Entry &entry = entries_[index_of(hash, step)];
            if (entry.tag.load(std::memory_order_acquire) == (hash | 1)) [[likely]]
                return &entry;
        }
        return nullptr;
    }

    // If the place is new, `fill` sets its `source` and `hint`.
    template <class Fill>
    const Entry *intern(std::uint64_t hash, const void *return_address, const Fill &fill) {
        const Entry *known = find(hash);
        return known != nullptr ? known : add(hash, return_address, fill);
    }

    // Null for a plain return address.
    [[nodiscard]] const Entry *entry_at(const void *place) const {
        const auto offset = reinterpret_cast<std::uintptr_t>(place) -
                            reinterpret_cast<std::uintptr_t>(entries_.data());
        if (offset >= sizeof entries_) return nullptr;
        // Places reach other threads by relaxed stores, so only the tag shows that it is filled.
        const auto *entry = static_cast<const Entry *>(place);
        return entry->tag.load(std::memory_order_acquire) != 0 ? entry : nullptr;
    }

private:
    static constexpr unsigned index_bits = 15;
    static constexpr std::size_t most_probes = 16;

    static std::size_t index_of(std::uint64_t hash, std::size_t step) {
        return ((hash >> (64 - index_bits)) + step) % (std::size_t{1} << index_bits);
    }

    // Threads that race may make two entries for one place. Those have one key.
    template <class Fill>
    [[gnu::noinline]] const Entry *add(std::uint64_t hash, const void *return_address, Fill fill) {
        for (std::size_t step = 0; step < most_probes; step++) {
            Entry &entry = entries_[index_of(hash, step)];
            const void *unused = nullptr;
            if (entry.return_address.load(std::memory_order_relaxed) != nullptr ||
                !entry.return_address.compare_exchange_strong(unused, return_address))
                continue;
            fill(entry);
            entry.tag.store(hash | 1, std::memory_order_release);
            return &entry;
        }
        return nullptr;
    }

    std::array<Entry, std::size_t{1} << index_bits> entries_{};
};

// A C program never touches its pages.
inline constinit PlaceTable places;

// Whether any call's place may differ from its return address.
inline constinit Relaxed<bool> has_readers{false};

// Looks for bindings and interpreters in this process, when MPI starts.
void find_readers();

// The place of the call that this thread is making.
const void *place_of_call(const void *return_address, const void *stack_pointer,
                          const void *frame_pointer);

// Of the call into MPI itself.
inline const void *native_return_address(const void *place) {
    const PlaceTable::Entry *entry = places.entry_at(place);
    return entry == nullptr ? place : entry->return_address.load(std::memory_order_relaxed);
}

// The same for one place in every process of one program.
std::uint64_t key_of(const Modules &modules, const void *place);

// Like a key, but only within this process. One line of a script may have several entries.
std::uint64_t identity_of(const void *place);

// For a reader that knows the line.
std::uint64_t key_of_line(const SourceFrame &frame);

} // namespace exeunt::symbolize
