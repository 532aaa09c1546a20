// Receives that the program freed while they were active. Nobody says when such a receive takes its
// message, so the ledger never counts that, and the receive counts as posted for good.
#pragma once

#include "util/threading.hpp"
#include "watch/schema/rank_state.hpp"

#include <array>
#include <mutex>
#include <span>

namespace exeunt::watch {

class FreedReceives {
public:
    struct Entry {
        Envelope from;
        std::uint64_t count = 0;
        std::uint64_t last_sequence = 0; // as Request::sequence
    };

    // False if there is no room for another pattern.
    bool add(const Envelope &from, std::uint64_t sequence) {
        const std::lock_guard guard(lock_);
        for (Entry &entry : entries_) {
            if (entry.count > 0 && entry.from != from) continue;
            entry = {from, entry.count + 1, std::max(entry.last_sequence, sequence)};
            return true;
        }
        return false;
    }

    // From any thread. Those with a count of 0 are unused.
    [[nodiscard]] auto entries() const {
        const std::lock_guard guard(lock_);
        return entries_;
    }

private:
    mutable SpinLock lock_;
    std::array<Entry, 64> entries_{};
};

} // namespace exeunt::watch
