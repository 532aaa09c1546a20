// One thread's latest collectives whose sizes differ between members, as in MPI_Gatherv. The
// program may have changed its counts by the time that another rank finds a share too large.
// No proof rests on the log, so a reader accepts an entry that is being overwritten.
#pragma once

#include "util/threading.hpp"
#include "watch/schema/rank_state.hpp"

#include <array>
#include <optional>
#include <vector>

namespace exeunt::watch {

// In bytes: one for each member, a single one that holds for all, or none.
struct Shares {
    std::vector<std::int64_t> bytes;

    [[nodiscard]] std::optional<std::int64_t> of(int member) const {
        const std::size_t index = bytes.size() == 1 ? 0 : member;
        return index < bytes.size() ? std::optional(bytes[index]) : std::nullopt;
    }
};

class ShareLog {
public:
    struct Entry {
        Shares sent;
        Shares expected;
    };

    // Each side gives its `length()`, as that of Shares, and `bytes(index)`.
    void note(ObjectId object, std::uint64_t ordinal, const auto &sent, const auto &expected) {
        Cell &cell = cells_[next_++ % cells_.size()];
        cell.object = object;
        cell.ordinal = ordinal;
        fill(cell.sent, sent);
        fill(cell.expected, expected);
    }

    // From any thread.
    [[nodiscard]] std::optional<Entry> find(ObjectId object, std::uint64_t ordinal) const;

private:
    struct Row {
        Relaxed<std::size_t> length;
        std::vector<Relaxed<std::int64_t>> bytes;
    };
    struct Cell {
        Relaxed<ObjectId> object;
        Relaxed<std::uint64_t> ordinal;
        Row sent;
        Row expected;
    };

    void fill(Row &row, const auto &side) {
        std::size_t length = side.length();
        if (length > row.bytes.size() && !grow(row, length)) [[unlikely]]
            length = 0;
        for (std::size_t index = 0; index < length; index++) row.bytes[index] = side.bytes(index);
        row.length = length;
    }
    [[gnu::cold]] bool grow(Row &row, std::size_t length);

    std::size_t next_ = 0;
    std::array<Cell, 4> cells_;
    mutable SpinLock lock_; // for growing a row, and for other threads to read one
};

} // namespace exeunt::watch
