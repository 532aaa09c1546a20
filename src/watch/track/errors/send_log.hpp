// One thread's latest sends. A send has often returned by the time its receiver finds that the
// message is too large, and asks where it came from. It is noted once the engine has it, which
// keeps this log off the message's way. No proof rests on the log, so a reader accepts an entry
// that is being overwritten.
#pragma once

#include "util/site.hpp"
#include "watch/track/wait_record.hpp"

#include <array>
#include <span>

namespace exeunt::watch {

class SendLog {
public:
    struct Entry {
        SharedSite site;
        Relaxed<ObjectId> object;
        Relaxed<int> peer;
        Relaxed<int> tag;
        Relaxed<std::uint64_t> number; // from Ledger::count_sent
        Relaxed<std::int64_t> bytes;
    };

    [[gnu::always_inline]] void note(Site site, const Envelope &to, std::uint64_t number,
                                     std::int64_t bytes) {
        Entry &entry = entries_[next_++ % entries_.size()];
        entry.site.set(site);
        entry.object = to.object;
        entry.peer = to.peer;
        entry.tag = to.tag;
        entry.number = number;
        entry.bytes = bytes;
    }

    [[gnu::always_inline]] void note(Site site, const WaitRecord &send) {
        note(site, send.envelope(), send.ordinal, send.bytes);
    }

    // In no order.
    [[nodiscard]] std::span<const Entry> entries() const { return entries_; }

private:
    std::size_t next_ = 0;
    std::array<Entry, 128> entries_{};
};

} // namespace exeunt::watch
