// Counts of messages begun and received, by object, peer and tag, in bounded memory. A key that
// finds no room for a line of its own is counted in a line that the peer's other such keys share.
#pragma once

#include "util/hash.hpp"
#include "watch/schema/key_sketch.hpp"
#include "watch/track/limits.hpp"
#include "watch/track/writers.hpp"

#include <span>

namespace exeunt::watch {

class Ledger {
public:
    struct alignas(32) Line {
        std::atomic<ObjectId> object{no_object}; // set last, and never changed
        Relaxed<std::uint64_t> peer_and_tag;
        std::atomic<std::uint64_t> sent{0};
        std::atomic<std::uint64_t> received{0};

        explicit operator Envelope() const {
            const std::uint64_t key = peer_and_tag;
            return {object.load(std::memory_order_relaxed), static_cast<int>(key),
                    static_cast<int>(key >> 32)};
        }
    };
    struct SharedLine;

    // Zeroed memory that outlives the ledger. Both sizes are powers of two.
    struct Storage {
        std::span<Line> lines;
        std::span<std::atomic<SharedLine *>> shared_lines;
    };

    constexpr Ledger(Storage storage, RankLimits &limits) : storage_(storage), limits_(limits) {}
    ~Ledger();
    Ledger(const Ledger &) = delete;
    Ledger &operator=(const Ledger &) = delete;

    // The key's own line, or null if there is no room for one.
    Line *line(const Envelope &key) { return line_at_home(key) ?: search(key); }

    // The same for most keys that have been counted before, and null for the rest.
    [[nodiscard]] Line *line_at_home(const Envelope &key) const {
        Line &first = probe(key, 0);
        if (first.object.load(std::memory_order_acquire) != key.object) [[unlikely]]
            return nullptr;
        if (first.peer_and_tag != pack(key)) [[unlikely]]
            return nullptr;
        return &first;
    }

    // These return a number that sends_since understands.
    static std::uint64_t count_sent(Line &own) { return increment(own.sent); }
    std::uint64_t count_sent(Line *own, const Envelope &to) {
        return own != nullptr ? count_sent(*own) : count_shared(to, Direction::sent);
    }
    std::uint64_t count_sent(const Envelope &to) { return count_sent(line(to), to); }

    static void count_received(Line &own) { increment(own.received); }
    static void count_received(Line &own, const WriteLock &held) { increment(own.received, held); }
    void count_received(Line *own, const Envelope &from) {
        if (own != nullptr) return count_received(*own);
        count_shared(from, Direction::received);
    }
    void count_received(const Envelope &from) { count_received(line(from), from); }

    // The rest is for any thread.

    // At least as many as have been begun with this key after the one that got `number`.
    [[nodiscard]] std::uint64_t sends_since(const Envelope &to, std::uint64_t number) const;
    [[nodiscard]] std::vector<LedgerLine> lines() const;
    [[nodiscard]] std::uint64_t total() const; // sent and received

private:
    enum class Direction : std::uint8_t { sent, received };

    static std::uint64_t pack(const Envelope &key) {
        return std::uint64_t{static_cast<std::uint32_t>(key.tag)} << 32 |
               static_cast<std::uint32_t>(key.peer);
    }
    static bool matches(const Line &line, const Envelope &key) {
        return line.object.load(std::memory_order_acquire) == key.object &&
               line.peer_and_tag == pack(key);
    }
    [[nodiscard]] Line &probe(const Envelope &key, std::size_t nth) const {
        const std::size_t home = (key.object + pack(key)) * golden_ratio >> 52;
        return storage_.lines[(home + nth) & (storage_.lines.size() - 1)];
    }
    [[nodiscard]] std::atomic<SharedLine *> &probe(int peer, std::size_t nth) const {
        return storage_.shared_lines[(peer + nth) & (storage_.shared_lines.size() - 1)];
    }
    Line *search(const Envelope &key);
    SharedLine *shared_line(int peer);
    std::uint64_t count_shared(const Envelope &key, Direction direction);

    Storage storage_;
    RankLimits &limits_;
    SpinLock claiming_;
};

} // namespace exeunt::watch
