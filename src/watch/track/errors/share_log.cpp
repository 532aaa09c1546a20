#include "watch/track/errors/share_log.hpp"

#include "util/out_of_memory.hpp"

#include <algorithm>
#include <mutex>

namespace exeunt::watch {

std::optional<ShareLog::Entry> ShareLog::find(ObjectId object, std::uint64_t ordinal) const {
    const auto copy_of = [](const Row &row) {
        const auto length =
            static_cast<std::ptrdiff_t>(std::min<std::size_t>(row.length, row.bytes.size()));
        return Shares{{row.bytes.begin(), row.bytes.begin() + length}};
    };
    const std::lock_guard guard(lock_);
    for (const Cell &cell : cells_)
        if (cell.object == object && cell.ordinal == ordinal)
            return Entry{copy_of(cell.sent), copy_of(cell.expected)};
    return std::nullopt;
}

bool ShareLog::grow(Row &row, std::size_t length) {
    constexpr std::size_t most_members = 4096; // so the log takes at most 256 KiB
    if (length > most_members) return false;
    if_there_is_memory([&] {
        std::vector<Relaxed<std::int64_t>> larger(length);
        const std::lock_guard guard(lock_);
        row.bytes.swap(larger);
    });
    return row.bytes.size() == length;
}

} // namespace exeunt::watch
