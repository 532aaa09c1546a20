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

    // Where a key without a line of its own is counted. It is null if there is no room at all.
    struct Share {
        SharedLine *line;
        SketchedKey key;
    };

    // Zeroed memory that outlives the ledger. Both sizes are powers of two.
    struct Storage {
        std::span<Line> lines;
        std::span<std::atomic<SharedLine *>> shared_lines;
    };

    constexpr Ledger(Storage storage, RankLimits &limits)
        : storage_(storage), offset_mask_(storage.lines.size_bytes() - sizeof(Line)),
          limits_(limits) {}
    ~Ledger();
    Ledger(const Ledger &) = delete;
    Ledger &operator=(const Ledger &) = delete;

    // The key's own line, or null if there is no room for one. A pattern has none.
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
    std::uint64_t count_sent(const Envelope &to) {
        if (Line *own = line_at_home(to)) [[likely]]
            return count_sent(*own);
        return search_and_count_sent(to);
    }

    static void count_received(Line &own) { increment(own.received); }
    static void count_received(Line &own, const SoleWriter &sole) { increment(own.received, sole); }
    void count_received(Line *own, const Envelope &from) {
        if (own != nullptr) return count_received(*own);
        count_received(share_of(from));
    }
    Share share_of(Envelope key);
    static void count_received(const Share &share);
    void count_received(const Envelope &from) { count_received(line(from), from); }

    // The rest is for any thread.

    // At least as many as have been begun with this key after the one that got `number`.
    [[nodiscard]] std::uint64_t sends_since(const Envelope &to, std::uint64_t number) const;
    [[nodiscard]] std::vector<LedgerLine> lines() const;
    [[nodiscard]] std::uint64_t total() const; // sent and received

private:
    static std::uint64_t pack(const Envelope &key) {
        return std::uint64_t{static_cast<std::uint32_t>(key.tag)} << 32 |
               static_cast<std::uint32_t>(key.peer);
    }
    static bool matches(const Line &line, const Envelope &key) {
        return line.object.load(std::memory_order_acquire) == key.object &&
               line.peer_and_tag == pack(key);
    }
    // Consecutive tags have their homes side by side, since programs use them together. Further
    // probes leave that run, which may be long.
    [[nodiscard]] Line &probe(const Envelope &key, std::size_t nth) const {
        constexpr std::uint32_t peer_step = 2531; // 4,096 over the golden ratio
        const auto home = static_cast<std::uint32_t>(key.object + key.tag + key.peer * peer_step);
        const std::uint32_t place =
            nth == 0 ? home : ((key.object + pack(key)) * golden_ratio >> 52 ^ nth);
        auto *line = reinterpret_cast<Line *>(reinterpret_cast<std::byte *>(storage_.lines.data()) +
                                              (place * sizeof(Line) & offset_mask_));
        if (line == nullptr) __builtin_unreachable(); // or each caller would test it
        return *line;
    }
    [[nodiscard]] std::atomic<SharedLine *> &probe(int peer, std::size_t nth) const {
        return storage_.shared_lines[(peer + nth) & (storage_.shared_lines.size() - 1)];
    }
    Line *search(Envelope key);
    std::uint64_t search_and_count_sent(Envelope to);
    [[gnu::cold]] Line *claim(Envelope key);
    [[gnu::cold]] SharedLine *shared_line(int peer);

    Storage storage_;
    std::size_t offset_mask_; // of a line, in bytes
    RankLimits &limits_;
    SpinLock claiming_;
};

} // namespace exeunt::watch
