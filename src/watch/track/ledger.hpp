// Counts of messages begun and received, by object, peer and tag, in fixed memory.
// A key that finds no room is counted with the peer's other such keys.
#pragma once

#include "util/hash.hpp"
#include "util/threading.hpp"
#include "watch/schema/snapshot.hpp"

#include <array>

namespace exeunt::watch {

class Ledger {
public:
    struct alignas(32) Line {
        std::atomic<ObjectId> object{no_object}; // set last, and never changed
        Relaxed<std::uint64_t> peer_and_tag;
        std::atomic<std::uint64_t> sent{0};
        std::atomic<std::uint64_t> received{0};
    };

    Line &line(ObjectId object, int peer, int tag) {
        const std::uint64_t key = pack(peer, tag);
        Line &first = exact_[place(object, key)];
        if (matches(first, object, key)) [[likely]]
            return first;
        return search(object, peer, tag);
    }

    // False for a line that several keys share.
    static bool is_own(const Line &line, ObjectId object) {
        return line.object.load(std::memory_order_relaxed) == object;
    }

    // These return the message's number among those with its key, or 0 if the line is shared.
    std::uint64_t count_sent(ObjectId object, int peer, int tag) {
        return count_sent(line(object, peer, tag), object);
    }
    static std::uint64_t count_sent(Line &line, ObjectId object) {
        const std::uint64_t ordinal = count_sent_on_own(line);
        return is_own(line, object) ? ordinal : 0;
    }
    static std::uint64_t count_sent_on_own(Line &line) { return add(line.sent, 1); }
    static void count_received(Line &line) { add(line.received, 1); }

    // A message failed, was cancelled, or went to a receive that nobody will complete.
    void note_inexact() { inexact_ = true; }

    // From any thread.
    void copy_to(RankState &state) const;

private:
    static constexpr unsigned place_bits = 12;
    static constexpr std::size_t places = std::size_t{1} << place_bits;
    static constexpr ObjectId other_keys = ~no_object;
    using Lines = std::array<Line, places>;

    static std::uint64_t pack(int peer, int tag) {
        return std::uint64_t{static_cast<std::uint32_t>(tag)} << 32 |
               static_cast<std::uint32_t>(peer);
    }
    static std::size_t place(ObjectId object, std::uint64_t key) {
        return (object + key) * golden_ratio >> (64 - place_bits);
    }
    static bool matches(const Line &line, ObjectId object, std::uint64_t key) {
        return line.object.load(std::memory_order_acquire) == object && line.peer_and_tag == key;
    }
    Line &search(ObjectId object, int peer, int tag);
    Line *find_or_claim(Lines &lines, ObjectId object, std::uint64_t key);

    Lines exact_{};
    Lines by_peer_{};
    Line overflow_;
    SpinLock claiming_;
    Relaxed<bool> full_;
    Relaxed<bool> inexact_;
};

inline constinit Ledger ledger;

} // namespace exeunt::watch
